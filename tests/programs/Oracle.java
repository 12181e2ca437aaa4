import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryData;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.tool.Main;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapreduce.lib.partition.HashPartitioner;

/**
 * Runs avro-tools commands in one JVM. Each line of input is a file for the output and then the
 * command's words, with tabs between them; the answer is a line with the exit code.
 *
 * <p>Two commands are added: "read FILE" prints any file that the library can open, and "sort FILE"
 * prints the records in the order of Hadoop's shuffle. Three more use Hadoop's own classes: "unpack
 * FILE" and "pack FILE SUFFIX" print what its codecs give, and "partition FILE N" prints the
 * partition of each line.
 */
public class Oracle {
  public static void main(String[] unused) throws Exception {
    PrintStream answers = System.out;
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = requests.readLine()) != null; ) {
      String[] words = line.split("\t");
      int code = 1;
      try (PrintStream out = new PrintStream(words[0], "UTF-8")) {
        System.setOut(out);
        code = run(Arrays.copyOfRange(words, 1, words.length));
      } catch (Exception error) {
        error.printStackTrace();
      }
      answers.println(code);
    }
  }

  private static int run(String[] words) throws Exception {
    if (words[0].equals("read") || words[0].equals("sort")) {
      print(new File(words[1]), words[0].equals("sort"));
      return 0;
    }
    if (words[0].equals("pack") || words[0].equals("unpack")) {
      recode(words);
      return 0;
    }
    if (words[0].equals("partition")) {
      var partitioner = new HashPartitioner<Text, Text>();
      for (String line : Files.readAllLines(new File(words[1]).toPath())) {
        int partitions = Integer.parseInt(words[2]);
        System.out.println(partitioner.getPartition(new Text(line), null, partitions));
      }
      return 0;
    }
    var constructor = Main.class.getDeclaredConstructor();
    var run = Main.class.getDeclaredMethod("run", String[].class);
    constructor.setAccessible(true);
    run.setAccessible(true);
    return (int) run.invoke(constructor.newInstance(), (Object) words);
  }

  private static void recode(String[] words) throws Exception {
    var codecs = new CompressionCodecFactory(new Configuration());
    var codec = codecs.getCodec(new Path("file" + words[words.length - 1]));
    try (var in = new FileInputStream(words[1])) {
      if (words[0].equals("unpack")) {
        codec.createInputStream(in).transferTo(System.out);
      } else {
        try (var out = codec.createOutputStream(System.out)) {
          out.write(in.readAllBytes());
        }
      }
    }
  }

  private static void print(File file, boolean sorted) throws Exception {
    try (var records = DataFileReader.openReader(file, new GenericDatumReader<Object>())) {
      Schema schema = records.getSchema();
      var writer = new GenericDatumWriter<Object>(schema);
      List<byte[]> encoded = new ArrayList<>();
      for (Object record : records) {
        var bytes = new ByteArrayOutputStream();
        writer.write(record, EncoderFactory.get().directBinaryEncoder(bytes, null));
        encoded.add(bytes.toByteArray());
      }
      if (sorted) {
        encoded.sort((a, b) -> BinaryData.compare(a, 0, b, 0, schema));
      }
      Encoder json = EncoderFactory.get().jsonEncoder(schema, System.out);
      var reader = new GenericDatumReader<Object>(schema);
      for (byte[] bytes : encoded) {
        writer.write(reader.read(null, DecoderFactory.get().binaryDecoder(bytes, null)), json);
      }
      json.flush();
    }
  }
}
