#include "millrace/avro.hpp"
#include "support/sandbox.hpp"

namespace millrace::test {
namespace {

using namespace std::string_literals;
using Numbers = std::vector<int>;

class AvroFile : public Sandbox {
 protected:
  void save(const Numbers& numbers, const avro::WriteOptions& options = {}) {
    avro::FileWriter<int> file(path("f"), options);
    for (const int number : numbers) file.write(number);
  }

  Numbers load(std::size_t max_block = avro::kDefaultMaxBlockSize) {
    Numbers numbers;
    for (const int number : avro::FileReader<int>(path("f"), max_block)) numbers.push_back(number);
    return numbers;
  }

  /// The error for a file of these blocks, in which "|" stands for the sync marker.
  std::string error_for(std::string_view blocks) {
    save({});
    std::string bytes = read("f");
    const std::string sync = bytes.substr(bytes.size() - 16);
    for (const char byte : blocks) bytes += byte == '|' ? sync : std::string(1, byte);
    write("f", bytes);
    return error_of([&] { load(); });
  }
};

class AvroCodec : public AvroFile, public testing::WithParamInterface<std::string> {};

TEST_P(AvroCodec, WritesReadsAndAppends) {
  Numbers numbers(100'000);
  std::ranges::generate(
      numbers, [random = Random(9)]() mutable { return static_cast<int>(random.below(999)); });
  save(numbers, {.codec = GetParam(), .block_size = 150'000, .metadata = {{"key", "\xff"}}});
  avro::FileWriter<int>::append_to(path("f")).write(-1);
  numbers.push_back(-1);
  EXPECT_EQ(load(), numbers);
  EXPECT_THAT(avro::FileReader(path("f")).metadata(),
              testing::Contains(testing::Pair("key", "\xff")));
}

TEST_P(AvroCodec, ACutAnywhereButBetweenBlocksIsAnError) {
  save({1, 2, 3, 4}, {.codec = GetParam(), .block_size = 2});
  const std::string bytes = read("f");
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    if (bytes.substr(0, size).ends_with(bytes.substr(bytes.size() - 16))) continue;
    write("f", bytes.substr(0, size));
    ASSERT_THAT(error_of([&] { load(); }), AllOf(HasSubstr(path("f")), HasSubstr("offset")))
        << size;
  }
}

TEST_P(AvroCodec, ABombStopsAtTheLimit) {
  save(Numbers(1'000'000), {.codec = GetParam(), .block_size = 1'000'000});
  EXPECT_EQ(load(1'000'001).size(), 1'000'000);
  EXPECT_THAT(error_of([&] { load(500'000); }), HasSubstr("larger than the limit of 500000 bytes"));
}

INSTANTIATE_TEST_SUITE_P(All, AvroCodec,
                         testing::Values("null", "deflate", "snappy", "zstandard", "bzip2", "xz"),
                         [](const auto& test) { return test.param; });

TEST_F(AvroFile, ABlockOfNoRecordsIsNotTheEnd) {
  EXPECT_EQ(error_for("\x02\x02\x0a|\x00\x00|\x02\x02\x0c|"s), "no error");
  EXPECT_THAT(load(), ElementsAre(5, 6));
}

TEST_F(AvroFile, DamageNamesTheFileAndOffset) {
  const std::string place = path("f") + ": the block at offset 56: ";
  EXPECT_EQ(error_for("\x02\x04\x0a\x0a|"), place + "1 bytes are left over after the last value");
  EXPECT_EQ(error_for("\x04\x02\x0a|"), place + "a count of items is larger than the data");
  EXPECT_EQ(error_for("\x02\x02\x0a-|"), place + "the sync marker after it is wrong");
  EXPECT_THAT(error_for("\x02" + avro::encode(std::int64_t{1} << 40)),
              HasSubstr(place + "it is larger than the limit"));
  EXPECT_EQ(error_for("\x02" + avro::encode(1 << 27)), place + "the file is cut short");

  save({1}, {.codec = "snappy"});
  std::string bytes = read("f");
  ++bytes[bytes.size() - 17];
  write("f", bytes);
  EXPECT_THAT(error_of([&] { load(); }), HasSubstr("its checksum is wrong"));
}

TEST_F(AvroFile, AFailedWriterLeavesTheOldFile) {
  save({1});
  const auto fail_with = [](auto&& file) {
    for (int i = 0; i < 1'000'000; ++i) file.write(i);
    throw Error("failed");
  };
  EXPECT_EQ(error_of([&] { fail_with(avro::FileWriter<int>(path("f"))); }), "failed");
  EXPECT_EQ(error_of([&] { fail_with(avro::FileWriter<int>::append_to(path("f"))); }), "failed");
  EXPECT_THAT(load(), ElementsAre(1));
  EXPECT_THAT(list(""), ElementsAre("f"));
}

TEST_F(AvroFile, AppendingNeedsAWholeFileOfTheSameSchemaToItself) {
  save({1});
  EXPECT_THAT(error_of([&] { avro::FileWriter<std::int64_t>::append_to(path("f")); }),
              HasSubstr("another schema"));
  {
    const auto first = avro::FileWriter<int>::append_to(path("f"));
    EXPECT_THAT(error_of([&] { avro::FileWriter<int>::append_to(path("f")); }),
                HasSubstr("another writer"));
  }
  write("f", read("f") + "x");
  EXPECT_THAT(error_of([&] { avro::FileWriter<int>::append_to(path("f")); }),
              HasSubstr("repair it first"));
}

TEST_F(AvroFile, ARecordThatDoesNotFitLeavesNoTrace) {
  avro::FileWriter<avro::Value> file(path("f"), avro::schema_of<Numbers>());
  EXPECT_THROW(file.write(avro::Value::Items{1, "two"}), Error);
  file.write(avro::Value::Items{3});
  file.close();
  Strings records;
  for (const avro::Datum& record : avro::FileReader(path("f"))) records.push_back(record.to_json());
  EXPECT_THAT(records, ElementsAre("[3]"));
}

TEST_F(AvroFile, WritersAreStrict) {
  const auto lenient = avro::Schema::parse_leniently(R"({"type":"fixed","name":"a-b","size":1})");
  EXPECT_THAT(error_of([&] { avro::FileWriter(path("f"), lenient); }),
              HasSubstr("not a valid name"));
  EXPECT_THAT(error_of([&] { save({}, {.codec = "zstd"}); }), HasSubstr("zstandard"));
  EXPECT_THAT(error_of([&] { save({}, {.metadata = {{"avro.x", ""}}}); }), HasSubstr("reserved"));
  EXPECT_THAT(list(""), IsEmpty());
}

}  // namespace
}  // namespace millrace::test
