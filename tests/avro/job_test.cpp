#include "support/job_test.hpp"

#include "millrace/avro/job.hpp"
#include "sale.hpp"

namespace millrace::test {
namespace {

using avro::Datum;
using shop::Sale;
using std::string_view;
using AvroJob = JobTest;

template <class T>
void save(const std::string& path, const std::vector<T>& records,
          const avro::WriteOptions& options = {}) {
  avro::FileWriter<T> file(path, options);
  for (const T& record : records) file.write(record);
}

std::string json_lines(const std::string& path) {
  std::string text;
  for (const Datum& record : avro::FileReader(path)) text += record.to_json() + '\n';
  return text;
}

const std::vector<Sale> kSales{{"a", 3}, {"b", {}}, {"c", 7}, {"", 3}, {"e", {}}, {"d", 3}};

const NamedJob copy_numbers("copy numbers", [](Job& job, Args args) {
  job.read(avro::records<int>(args[0]))
      .map<int>([](int number, auto& out) { out.emit(number); })
      .write(text(args[1]));
});

TEST_F(AvroJob, EveryBlockIsReadOnceWhereverSplitsFall) {
  save<int>(path("in"), {1, 2, 3, 4, 5, 6, 7}, {.block_size = 2});
  for (std::size_t size = 1; size < 100; size += 1 + (size / 20)) {
    set_split_size(size);
    ASSERT_EQ(output(copy_numbers), "1\n2\n3\n4\n5\n6\n7\n") << size;
  }
}

TEST_P(EveryMode, ADamagedAvroFileFailsTheJob) {
  save<int>(path("in"), {1, 2, 3, 4, 5, 6}, {.block_size = 2});
  const std::string bytes = read("in");
  for (const auto& [at, cause] : {std::pair(76U, "76: 1 bytes are left over after the last value"),
                                  std::pair(85U, "76: the sync marker after it is wrong")}) {
    write("in", std::string(bytes).replace(at, 1, 1, bytes[at] == 2 ? '\4' : '\2'));
    EXPECT_EQ(failure(copy_numbers), path("in: the block at offset ") + cause);
  }
}

struct Amount {
  std::optional<std::int64_t> amount;
  std::optional<string_view> shop;
};

const NamedJob sum_by_shop("sum by shop", [](Job& job, Args args) {
  job.read(avro::records<Amount>(args[0]))
      .map<string_view, std::int64_t>([](const Amount& sale, auto& out) {
        out.emit(sale.shop.value_or("?"), sale.amount.value_or(0));
      })
      .aggregate(sum)
      .write(avro::files(args[1]));
});

TEST_P(EveryMode, EachAvroFileIsResolvedOnItsOwn) {
  struct Later {
    std::string shop;
    int amount;
  };
  save(path("in/old"), kSales, {.codec = "snappy"});
  save<Later>(path("in/new"), {{"x", 1}, {"x", 2}});
  set_reducers(2);
  parts(sum_by_shop);
  EXPECT_EQ(json_lines(path("out/part-r-00000.avro")), "{\"key\":\"?\",\"value\":16}\n");
  EXPECT_EQ(json_lines(path("out/part-r-00001.avro")), "{\"key\":\"x\",\"value\":3}\n");
  EXPECT_EQ(
      avro::FileReader(path("out/part-r-00000.avro")).writer_schema().to_json(),
      R"({"type":"record","name":"KeyValuePair","namespace":"org.apache.avro.mapreduce","doc":"A key/value pair",)"
      R"("fields":[{"name":"key","type":"string","doc":"The key"},{"name":"value","type":"long","doc":"The value"}]})");
}

template <class Record>
void group_sales(Job& job, Args args) {
  job.read(avro::records<Record>(args[0]))
      .template map<Record, Record>([](const Record& sale, auto& out) { out.emit(sale, sale); })
      .template reduce<Record, std::string>([](const Record& first, auto& sales, auto& out) {
        std::string notes;
        for (const Record& sale : sales) {
          if constexpr (std::same_as<Record, Sale>) {
            notes += sale.note + sales.key().note;
          } else {
            notes.append(sale["note"].as_string()).append(sales.key()["note"].as_string());
          }
        }
        out.emit(first, notes);
      })
      .write(text(args[1]));
}

const NamedJob group_generated("group generated", group_sales<Sale>);
const NamedJob group_generic("group generic", group_sales<Datum>);

TEST_P(EveryMode, AvroKeysAreOrderedAndGroupedByTheirSchema) {
  save(path("in"), kSales, {.block_size = 1});
  const std::string expected =
      "{\"note\":\"b\",\"amount\":null}\tbbee\n{\"note\":\"c\",\"amount\":{\"int\":7}}\tcc\n"
      "{\"note\":\"a\",\"amount\":{\"int\":3}}\taadd\n";
  EXPECT_EQ(output(group_generated), expected);
  set("avro.schema.input.key", avro::schema_of<Sale>().to_json());
  EXPECT_EQ(output(group_generic), expected);
  set_reducers(5);
  output(group_generic);
  EXPECT_EQ(counter("Reduce input groups"), 3);
}

const NamedJob count_sales("count sales", [](Job& job, Args args) {
  job.read(avro::records<Sale>(args[0]))
      .map<Sale>([](const Sale& sale, auto& out) { out.emit(sale); })
      .aggregate(count)
      .write(avro::files(args[1]));
});

TEST_P(EveryMode, AggregatingKeepsTheFirstOfEqualAvroKeys) {
  std::vector<Sale> sales;
  sales.reserve(60'000);
  for (int i = 0; i < 60'000; ++i) sales.push_back({std::to_string(i), i % 2});
  save(path("in"), sales, {.codec = "deflate"});
  set_split_size(20'011);
  parts(count_sales);
  EXPECT_EQ(json_lines(path("out/part-r-00000.avro")),
            "{\"key\":{\"note\":\"1\",\"amount\":{\"int\":1}},\"value\":30000}\n"
            "{\"key\":{\"note\":\"0\",\"amount\":{\"int\":0}},\"value\":30000}\n");
}

const NamedJob annotate("annotate", [](Job& job, Args args) {
  job.read(avro::records<avro::Value>(args[0]))
      .map<avro::Value>([](avro::Value sale, auto& out) {
        sale["note"] = "seen";
        out.emit(sale);
      })
      .write(avro::files(args[1]));
});

TEST_F(AvroJob, HadoopsSettings) {
  save<Sale>(path("in/a.avro"), {{"a", 3}});
  write("in/notes.txt", "not Avro");
  EXPECT_THAT(failure(annotate), HasSubstr("set avro.schema.output.key"));
  set("avro.output.schema", avro::schema_of<Sale>().to_json());
  EXPECT_THAT(failure(annotate), HasSubstr("notes.txt: this is no Avro container file"));
  set("avro.mapred.ignore.inputs.without.extension", "true");
  set("avro.meta.text.who", "me");
  set("avro.meta.binary.raw", "a+%FF");

  const auto codec = [&] {
    parts(annotate);
    const std::string file = path("out/part-m-00000.avro");
    EXPECT_EQ(json_lines(file), "{\"note\":\"seen\",\"amount\":{\"int\":3}}\n");
    const avro::Metadata metadata = avro::FileReader(file).metadata();
    EXPECT_THAT(metadata, testing::IsSupersetOf(avro::Metadata{{"who", "me"}, {"raw", "a \xff"}}));
    return metadata.at(1).second;
  };
  set("mapred.output.compression.codec", "org.apache.hadoop.io.compress.SnappyCodec");
  EXPECT_EQ(codec(), "null");
  set("mapred.output.compress", "true");
  EXPECT_EQ(codec(), "snappy");
  set("avro.output.codec", "xz");
  EXPECT_EQ(codec(), "xz");
  set("avro.mapred.xz.level", 10);
  EXPECT_THAT(failure(annotate), HasSubstr("the level of xz"));
}

}  // namespace
}  // namespace millrace::test
