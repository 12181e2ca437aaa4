#include <cerrno>
#include <cmath>
#include <fstream>

#include "awkward.hpp"
#include "millrace/avro.hpp"
#include "support/sandbox.hpp"
#include "tree.hpp"

namespace millrace::test {
namespace {

using namespace std::string_literals;
using namespace std::chrono;
using avro::Datum;
using avro::Schema;
using avro::Value;

template <class T>
std::string json_of(const T& value) {
  return Datum(avro::schema_of<T>(), avro::encode(value)).to_json();
}

template <class T>
std::string decode_error(std::string_view bytes) {
  const std::string generic =
      error_of([&] { std::ignore = Datum(avro::schema_of<T>(), bytes).to_json(); });
  EXPECT_NE(generic, "no error");
  return error_of([&] { avro::decode<T>(bytes); });
}

TEST(AvroBinary, NumbersOfEveryLength) {
  EXPECT_EQ(avro::encode(-64), "\x7f");
  EXPECT_EQ(avro::encode(64), "\x80\x01");
  std::vector<std::int64_t> numbers{INT64_MIN, INT64_MAX};
  for (int bit = 0; bit < 63; ++bit) {
    const std::int64_t power = std::int64_t{1} << bit;
    numbers.insert(numbers.end(), {power, power - 1, -power, -power - 1});
  }
  EXPECT_EQ(avro::decode<std::vector<std::int64_t>>(avro::encode(numbers)), numbers);
  for (const std::int64_t number : numbers)
    ASSERT_EQ(avro::decode<std::int64_t>(avro::encode(number)), number);
}

TEST(AvroBinary, ArraysMayComeInBlocksThatStateTheirSize) {
  const std::string bytes = "\x03\x04\x02\x04\x01\x02\x06\x00"s;
  EXPECT_THAT(avro::decode<std::vector<int>>(bytes), ElementsAre(1, 2, 3));
  EXPECT_EQ(Datum(avro::schema_of<std::vector<int>>(), bytes).to_json(), "[1,2,3]");
}

struct Chain {
  std::optional<avro::Box<Chain>> next;
};

TEST(AvroBinary, BadDataIsRefusedWithoutTheAllocation) {
  const std::string huge = avro::encode(std::int64_t{1} << 60);
  EXPECT_THAT(decode_error<std::string>(huge), HasSubstr("past the end"));
  EXPECT_THAT(decode_error<std::string>("\x01"), HasSubstr("negative"));
  EXPECT_THAT(decode_error<std::vector<int>>(huge + "\x02"), HasSubstr("past the end"));
  EXPECT_THAT(decode_error<std::vector<None>>(huge), HasSubstr("take no bytes"));
  EXPECT_THAT(decode_error<int>(huge), HasSubstr("out of range"));
  EXPECT_THAT(decode_error<std::int64_t>(std::string(11, '\xff')), HasSubstr("beyond 64 bits"));
  EXPECT_THAT(decode_error<bool>("\x02"), HasSubstr("neither"));
  EXPECT_THAT(decode_error<std::optional<int>>("\x04"), HasSubstr("index"));
  EXPECT_THAT(decode_error<int>("\x02\x02"), HasSubstr("left over"));
  EXPECT_THAT(decode_error<Chain>(std::string(100'000, '\x02')), HasSubstr("nests deeper"));
}

enum class Size : std::uint8_t { small, large };

struct Line {
  Size size;
  Descending<std::uint32_t> count;
  bool operator==(const Line&) const = default;
};

struct Order {
  std::optional<std::string> customer;
  std::vector<Line> lines;
  std::map<std::string, Line> spares;
  std::variant<None, float, avro::Bytes> extra;
  avro::Decimal<6, 2> price;
  sys_time<milliseconds> placed;
  bool operator==(const Order&) const = default;
};

TEST(AvroStruct, HasItsSchemaDerived) {
  EXPECT_EQ(
      avro::schema_of<Order>().to_json(),
      R"({"type":"record","name":"Order","namespace":"millrace.test","fields":[)"
      R"({"name":"customer","type":["null","string"],"default":null},)"
      R"({"name":"lines","type":{"type":"array","items":{"type":"record","name":"Line","fields":[)"
      R"({"name":"size","type":{"type":"enum","name":"Size","symbols":["small","large"]}},)"
      R"({"name":"count","type":"long","order":"descending"}]}}},)"
      R"({"name":"spares","type":{"type":"map","values":"Line"}},)"
      R"({"name":"extra","type":["null","float","bytes"]},)"
      R"({"name":"price","type":{"type":"bytes","logicalType":"decimal","precision":6,"scale":2}},)"
      R"({"name":"placed","type":{"type":"long","logicalType":"timestamp-millis"}}]})");
  const Order order{
      "é",    {{Size::large, 4'000'000'000}}, {{"k", {Size::small, 1}}}, avro::Bytes{"\xff\n"},
      {-129}, sys_days(2027y / 1 / 2)};
  EXPECT_EQ(json_of(order),
            R"({"customer":{"string":"é"},"lines":[{"size":"large","count":4000000000}],)"
            R"("spares":{"k":{"size":"small","count":1}},"extra":{"bytes":"ÿ\n"},)"
            "\"price\":\"ÿ\x7f\",\"placed\":1798848000000}");
  EXPECT_TRUE(avro::decode<Order>(avro::encode(order)) == order);
}

TEST(AvroStruct, WhatOthersCouldNotReadIsNotWritten) {
  EXPECT_THAT(error_of([] { avro::encode("caf\xe9"s); }), HasSubstr("must be UTF-8"));
  EXPECT_THAT(error_of([] { avro::encode(std::bit_cast<Size>('\2')); }),
              HasSubstr("none of its symbols"));
  EXPECT_THAT(error_of([] { avro::encode(UINT64_MAX); }), HasSubstr("too large"));
  EXPECT_THAT(error_of([] { avro::encode(avro::Decimal<2, 0>{100}); }), HasSubstr("2 digits"));
}

TEST(AvroLogical, EveryTypeHasItsEncoding) {
  const auto check = []<class T>(const T& value, avro::Logical logical, const std::string& bytes) {
    EXPECT_EQ(avro::schema_of<T>()->logical, logical);
    EXPECT_EQ(avro::encode(value), bytes);
    EXPECT_TRUE(avro::decode<T>(bytes) == value);
  };
  using enum avro::Logical;
  check(avro::Decimal<9, 2, 4>{-2}, decimal, "\xff\xff\xff\xfe");
  check(avro::Decimal<38, 0>{128}, decimal, "\x04\x00\x80"s);
  check(avro::BigDecimal{"\x05", -1}, big_decimal, "\x06\x02\x05\x01");
  check(avro::Uuid{"u"}, uuid, "\x02u");
  check(avro::Duration{1, 2, 3}, avro::Logical::duration, "\1\0\0\0\2\0\0\0\3\0\0\0"s);
  check(sys_days(1969y / 12 / 31), date, "\x01");
  check(1ms, time_millis, "\x02");
  check(1us, time_micros, "\x02");
  check(sys_time<microseconds>(1us), timestamp_micros, "\x02");
  check(sys_time<nanoseconds>(1ns), timestamp_nanos, "\x02");
  check(local_time<milliseconds>(1ms), local_timestamp_millis, "\x02");
  check(local_time<microseconds>(1us), local_timestamp_micros, "\x02");
  check(local_time<nanoseconds>(1ns), local_timestamp_nanos, "\x02");
  EXPECT_EQ((avro::Decimal<9, 3>{-50}).to_string(), "-0.050");
  EXPECT_EQ((avro::BigDecimal{"\x01"s + std::string(16, '\0'), 2}).to_string(),
            "3402823669209384634633746074317682114.56");
}

TEST(AvroGenerated, AwkwardNamesCompileAndDefaultsHold) {
  const std_::new_::class_ value;
  EXPECT_EQ(
      json_of(value),
      R"({"class":-2147483648,"class_":"a\u0000\"?)"
      R"(?/é","größe":-9223372036854775808,)"
      R"("errno":"NaN","__LINE__":{"int":5},"std":null,"kind":"EOF","Kind":["EDOM"],"global":{},"itself":{"int":0},"tree":null})");
  EXPECT_EQ(value.gr_c3_b6_c3_9fe, INT64_MIN);
  EXPECT_EQ(value.kind, std_::new_::Kind::EOF_);
  EXPECT_TRUE(std::isnan(value.errno_));
}

TEST(AvroGenerated, RecursiveRecordsAreValues) {
  shop::Tree leaf{.label = "leaf", .any = avro::Fixed<2>{{'a', 'b'}}, .price = {1250}};
  shop::Tree root{
      .label = "root", .children = {leaf}, .index = {{"k", leaf}}, .link = shop::Link{leaf}};
  const shop::Tree copy = root;
  EXPECT_TRUE(avro::decode<shop::Tree>(avro::encode(root)) == copy);
  root.index.at("k")->label = "changed";
  EXPECT_FALSE(root == copy);

  const std::string bytes = avro::encode(copy);
  const Datum datum(avro::schema_of<shop::Tree>(), bytes);
  EXPECT_EQ(datum["link"]["to"]["price"].as_decimal(), "12.50");
  EXPECT_EQ(datum["children"].items().at(0)["any"].as_string(), "ab");
  EXPECT_EQ(datum["index"].entries().at(0).first, "k");
  EXPECT_TRUE(datum["any"].is_null());
  EXPECT_EQ(error_of([&] { std::ignore = datum["label"].as_long(); }),
            "the value is of type string, not a whole number");
  EXPECT_EQ(avro::encode(avro::schema_of<shop::Tree>(), Value(datum)), bytes);
}

TEST(AvroValue, MeetsItsSchemaWhenItIsWritten) {
  const Schema schema = Schema::parse(R"({"type":"record","name":"R","fields":[
    {"name":"n","type":["null","float","int","long","double"]},{"name":"s","type":"string","default":"d"}]})");
  const auto written = [&](const Value& number) {
    Value record;
    record["n"] = number;
    return Datum(schema, avro::encode(schema, record)).to_json();
  };
  EXPECT_EQ(written({}), R"({"n":null,"s":"d"})");
  EXPECT_EQ(written(1), R"({"n":{"int":1},"s":"d"})");
  EXPECT_EQ(written(std::int64_t{1} << 32), R"({"n":{"long":4294967296},"s":"d"})");
  EXPECT_EQ(written(0.1), R"({"n":{"double":0.1},"s":"d"})");
  EXPECT_EQ(error_of([&] { written("x"); }), "field n: this string does not fit the type union");
  EXPECT_EQ(error_of([&] { avro::encode(schema, Value::Members{{"m", 1}}); }), "R has no field m");
  EXPECT_EQ(error_of([&] { avro::encode(schema, Value::Members{}); }),
            "field n: it is not set, and has no default");
}

struct Old {
  int id;
};
struct New {
  std::optional<std::string> note;
  double id;
};

TEST(AvroMessage, IsResolvedByItsFingerprint) {
  const std::string message = avro::encode_message(Old{7});
  avro::MessageReader<New> reader;
  EXPECT_THAT(error_of([&] { reader.read(message); }), HasSubstr("no known schema"));
  EXPECT_THAT(error_of([&] { reader.read("\xc3\x01"); }), HasSubstr("single-object"));
  reader.add_writer(avro::schema_of<Old>());
  EXPECT_EQ(reader.read(message).id, 7);
  EXPECT_EQ(reader.read(avro::encode_message(New{"n", 1})).note, "n");
}

TEST(AvroMessage, IsJavas) {
  const auto folder = outside_data() / "avro/apache-avro";
  std::ifstream file(folder / "messageV1-test_message.bin", std::ios::binary);
  if (!file) GTEST_SKIP() << "there is no outside data";
  const std::string message(std::istreambuf_iterator<char>(file), {});
  avro::MessageReader reader(Schema::load(folder / "messageV1-test_schema.avsc"));
  EXPECT_EQ(reader.read(message)["id"].as_long(), 42);
  EXPECT_EQ(avro::encode_message(reader.read(message)), message);
}

}  // namespace
}  // namespace millrace::test
