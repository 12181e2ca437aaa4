#include "support/job_test.hpp"
#include "support/jobs.hpp"

namespace millrace::test {
namespace {

using namespace std::string_literals;

struct Format {
  std::string codec;
  std::string suffix;
  bool has_checksum;
};

class Compression : public JobTest, public testing::WithParamInterface<Format> {
 protected:
  std::string compressed(std::string_view text) {
    write("plain", text);
    set("mapreduce.output.fileoutputformat.compress", "true");
    set("mapreduce.output.fileoutputformat.compress.codec",
        "org.apache.hadoop.io.compress." + GetParam().codec);
    std::string bytes = output(copy_lines, "plain");
    EXPECT_THAT(list("out"), ElementsAre("_SUCCESS", "part-m-00000" + GetParam().suffix));
    set("mapreduce.output.fileoutputformat.compress", "false");
    return bytes;
  }

  std::string input(std::string_view bytes) { return write("in" + GetParam().suffix, bytes); }

  Random random{6};
};

TEST_P(Compression, RoundTripsAndConcatenates) {
  for (const char* memory : {"1m", "1g"}) {
    set("millrace.memory", memory);
    for (const std::size_t size : {0U, 1U, 700'000U}) {
      const std::string text = size == 0 ? "" : random.text(size, "abcdefg \n") + '\n';
      const std::string bytes = compressed(text);
      EXPECT_TRUE(same_text(output(copy_lines, input(bytes)), text));
      EXPECT_TRUE(same_text(output(copy_lines, input(bytes + bytes)), text + text));
    }
  }
}

TEST_P(Compression, SplitsLoseAndRepeatNothing) {
  set("millrace.memory", "1m");  // Small buffers make many blocks.
  const std::string text =
      random.text(200'000, "abcdefg \n") + std::string(50'000, 'x') + "\nend\n";
  const std::string file = input(compressed(text));
  for (const std::size_t size : {997U, 5003U, 40'000U}) {
    set_split_size(size);
    EXPECT_TRUE(same_text(output(copy_lines, file), text));
    EXPECT_EQ(counter("Launched map tasks", "Job Counters") > 1, GetParam().suffix == ".bz2");
  }
}

TEST_P(Compression, ACutFileIsAnError) {
  const std::string bytes = compressed(random.text(300, "ab\n") + '\n');
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    const std::string file = input(bytes.substr(0, size));
    ASSERT_THAT(failure(copy_lines, file), AllOf(HasSubstr(file), HasSubstr("offset"))) << size;
  }
}

TEST_P(Compression, DamageNeverPassesAChecksum) {
  const std::string text = random.text(3000, "ab\n") + '\n';
  const std::string bytes = compressed(text);
  set_split_size(bytes.size() / 3);
  for (int round = 0; round < 150; ++round) {
    std::string damaged = bytes;
    char& byte = damaged[random.below(bytes.size())];
    byte = static_cast<char>(byte ^ (1 << random.below(8)));
    const std::string file = input(damaged);
    const Outcome outcome = run(copy_lines, file);
    if (outcome.exit_code != 0) {
      ASSERT_THAT(outcome.error, HasSubstr(file));
    } else if (GetParam().has_checksum) {
      ASSERT_TRUE(same_text(output(copy_lines, file), text));
    }
  }
}

TEST_P(Compression, PlainTextUnderItsSuffixIsAnError) {
  EXPECT_THAT(failure(copy_lines, input("this is not compressed\n")), HasSubstr("bad "));
}

INSTANTIATE_TEST_SUITE_P(
    Codec, Compression,
    testing::Values(Format{"GzipCodec", ".gz", true}, Format{"DefaultCodec", ".deflate", true},
                    Format{"BZip2Codec", ".bz2", true}, Format{"ZStandardCodec", ".zst", true},
                    Format{"SnappyCodec", ".snappy", false}, Format{"Lz4Codec", ".lz4", false}),
    [](const auto& test) { return test.param.codec; });

using HadoopFrames = JobTest;

TEST_F(HadoopFrames, AFrameMayHoldSeveralChunksAndTheSuffixAnyCase) {
  write("in.SNAPPY", "\0\0\0\4"s + "\0\0\0\4\2\4a\n"s + "\0\0\0\4\2\4b\n"s + "\0\0\0\0"s);
  EXPECT_EQ(output(copy_lines, "in.SNAPPY"), "a\nb\n");
  write("in.lz4", "\x04\x22\x4d\x18 and so on");
  EXPECT_THAT(failure(copy_lines, "in.lz4"), HasSubstr("not Hadoop's"));
}

}  // namespace
}  // namespace millrace::test
