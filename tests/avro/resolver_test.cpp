#include "millrace/avro.hpp"
#include "support/sandbox.hpp"

namespace millrace::test {
namespace {

using namespace std::string_literals;
using avro::Schema;

std::string resolved_bytes(const std::string& writer, const std::string& reader,
                           const std::string& bytes) {
  const avro::Resolver resolver(Schema::parse(writer), Schema::parse(reader));
  try {
    avro::detail::Reader in(bytes);
    detail::StringWriter out;
    resolver.translate(in, out);
    return avro::Datum(resolver.reader(), out.bytes()).to_json();
  } catch (const avro::BadData& error) {
    EXPECT_THAT(resolver.problems(), testing::Contains(error.what()));
    return error.what();
  }
}

std::string resolved(const std::string& writer, const std::string& reader,
                     const std::string& json) {
  return resolved_bytes(writer, reader, avro::from_json(Schema::parse(writer), json));
}

std::string record(const std::string& fields) {
  return R"({"type":"record","name":"R","fields":[)" + fields + "]}";
}

TEST(AvroResolver, Unions) {
  EXPECT_EQ(resolved(R"("int")", R"(["long","int"])", "1"), R"({"int":1})");
  EXPECT_EQ(resolved(R"("int")", R"(["null","string","double","long"])", "1"), R"({"double":1.0})");
  EXPECT_EQ(resolved(R"(["null","int"])", R"("long")", R"({"int":1})"), "1");
  EXPECT_EQ(resolved(R"(["null","int"])", R"("int")", "null"), "null cannot be read as int");
}

TEST(AvroResolver, Fields) {
  const std::string writer =
      record(R"({"name":"a","type":"int"},{"name":"b","type":"string"},{"name":"c","type":"int"})");
  const std::string json = R"({"a":1,"b":"é","c":3})";
  EXPECT_EQ(
      resolved(
          writer,
          record(
              R"({"name":"z","aliases":["b"],"type":"bytes"},{"name":"d","type":["null","int"],"default":4},
                                       {"name":"a","type":"float"})"),
          json),
      R"({"z":"Ã©","d":{"int":4},"a":1.0})");
  EXPECT_EQ(resolved(writer, record(R"({"name":"d","type":["null","int"]})"), json),
            "field d: the writer has no such field, and the reader gives it no default");
}

TEST(AvroResolver, AFieldThatIsLeftOutIsNotDecoded) {
  const std::string writer =
      record(R"({"name":"a","type":{"type":"array","items":"boolean"}},{"name":"b","type":"int"})");
  EXPECT_EQ(
      resolved_bytes(writer, record(R"({"name":"b","type":"int"})"), "\x03\x04\xff\xff\x00\x02"s),
      R"({"b":1})");
}

TEST(AvroResolver, Enums) {
  const std::string writer = R"({"type":"enum","name":"a.E","symbols":["x","y"]})";
  const std::string reader = R"({"type":"enum","name":"b.E","symbols":["z","x"])";
  EXPECT_EQ(resolved(writer, reader + "}", R"("x")"), R"("x")");
  EXPECT_EQ(resolved(writer, reader + "}", R"("y")"),
            "the reader's enum b.E has no symbol y, and no default");
  EXPECT_EQ(resolved(writer, reader + R"(,"default":"z"})", R"("y")"), R"("z")");
}

TEST(AvroResolver, DecimalsOfAnotherScaleNeverPass) {
  for (const std::string base : {R"({"type":"bytes")", R"({"type":"fixed","name":"F","size":1)"}) {
    const std::string decimal = base + R"(,"logicalType":"decimal","precision":2,"scale":)";
    const std::string refusal = "a decimal of scale 1 cannot be read as one of scale 2";
    EXPECT_EQ(resolved(decimal + "1}", decimal + "2}", R"("a")"), refusal);
    EXPECT_EQ(resolved(decimal + "1}", R"(["null",)" + decimal + "2}]", R"("a")"), refusal);
    EXPECT_EQ(resolved(decimal + "1}", base + "}", R"("a")"), R"("a")");
  }
}

TEST(AvroResolver, ATimeOfAnotherUnitIsNotReadIntoAChronoType) {
  using namespace std::chrono;
  avro::MessageReader<sys_time<microseconds>> reader;
  reader.add_writer(avro::schema_of<sys_time<milliseconds>>());
  EXPECT_EQ(error_of([&] { reader.read(avro::encode_message(sys_time<milliseconds>())); }),
            "timestamp-millis cannot be read as timestamp-micros");
}

TEST(AvroResolver, RecursiveTypesChangeAllTheWayDown) {
  const auto list = [](const std::string& type) {
    return record(R"({"name":"next","type":["null","R"]},{"name":"n","type":")" + type + R"("})");
  };
  EXPECT_EQ(resolved(list("int"), list("double"), R"({"next":{"R":{"next":null,"n":2}},"n":1})"),
            R"({"next":{"R":{"next":null,"n":2.0}},"n":1.0})");
  EXPECT_TRUE(
      avro::Resolver(Schema::parse(list("int")), Schema::parse(list("long"))).is_identity());
}

}  // namespace
}  // namespace millrace::test
