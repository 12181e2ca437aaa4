#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "avro/json/json_text.hpp"
#include "avro/json/json_values.hpp"
#include "avro/json/json_writer.hpp"
#include "cli/avro/shared.hpp"
#include "io/user_files.hpp"

namespace millrace::cli {
namespace {

using namespace avro::detail;

/// Prints values as JSON, each followed by a line feed.
class JsonLines {
 public:
  JsonLines(ByteWriter& out, bool pretty) : out_(out), json_(out), pretty_(pretty) {}

  void print(const avro::Datum& datum) {
    if (pretty_) {
      out_.append(pretty_json(datum.to_json()));
    } else {
      Reader in(datum.bytes());
      json_.write(in, datum.type());
    }
    out_.append('\n');
  }

 private:
  ByteWriter& out_;
  JsonWriter json_;
  bool pretty_;
};

int to_json(Driver& driver, Args args) {
  const Flags flags(args, {"pretty", "head::", "reader-schema:", "reader-schema-file:"});
  const std::string& path = flags.operands(1, 1).front();
  const std::int64_t most = flags.has("head") ? flags.get_int("head").value_or(10) : INT64_MAX;
  avro::FileReader<> records(path, schema_flag(flags, "reader-schema"),
                             max_block_size(driver.settings()));
  print_with([&](ByteWriter& out) {
    JsonLines lines(out, flags.has("pretty"));
    std::int64_t count = 0;
    for (; count < most; ++count) {
      const avro::Datum* record = records.next();
      if (record == nullptr) break;
      lines.print(*record);
    }
    if (count == 0) out.append('\n');
  });
  return 0;
}

int from_json(Driver& /*driver*/, Args args) {
  const Flags flags(args, {"schema:", "schema-file:", "codec:", "level:"});
  const std::string& path = flags.operands(1, 1).front();
  const avro::Schema schema = required_schema(flags);
  JsonValues values(path);
  avro::detail::FileBlockWriter file("-", schema.to_json(), codec_flags(flags, "null"));
  while (values.has_next())
    file.blocks().add([&](StringWriter& out) { values.read(*schema, out); });
  return 0;
}

// The schema is a file, or else the first operand.
std::pair<avro::Schema, std::string> schema_and_input(const Flags& flags) {
  if (const auto file = flags.get("schema-file"))
    return {avro::Schema::load(*file), flags.operands(1, 1)[0]};
  return {avro::Schema::parse(flags.operands(2, 2)[0]), flags.operands(2, 2)[1]};
}

int json_to_fragment(Driver& /*driver*/, Args args) {
  const auto request = schema_and_input(Flags(args, {"schema-file:"}));
  JsonValues values(request.second);
  print_with([&](ByteWriter& out) {
    for (StringWriter value; values.has_next(); value.clear()) {
      values.read(*request.first, value);
      out.append(value.bytes());
    }
  });
  return 0;
}

// Nothing tells a bare value's size, so look at more and more until it parses.
std::string_view next_fragment(PeekingReader& in, const avro::Node& type, std::size_t max_size) {
  for (std::size_t wanted = 1;;) {
    const std::string_view bytes = in.peek(wanted);
    try {
      Reader reader(bytes);
      return take_value(reader, type);
    } catch (const avro::BadData&) {
      if (bytes.size() < wanted || bytes.size() > max_size) throw;
      wanted = std::min(4 * bytes.size(), max_size + 1);
    }
  }
}

int fragment_to_json(Driver& driver, Args args) {
  const Flags flags(args, {"schema-file:", "no-pretty"});
  const auto request = schema_and_input(flags);
  const avro::Schema& schema = request.first;
  const std::size_t max_size = max_block_size(driver.settings());
  PeekingReader in(open_user_file(request.second), 0);
  print_with([&](ByteWriter& out) {
    JsonLines lines(out, !flags.has("no-pretty"));
    try {
      while (!in.peek(1).empty()) {
        const std::string_view bytes = next_fragment(in, *schema, max_size);
        if (bytes.empty()) throw avro::BadData("values of this schema take no bytes");
        lines.print({schema, bytes});
        in.skip(bytes.size());
      }
    } catch (const avro::BadData& error) {
      throw IoError(fmt::format("{}: the value at offset {}: {}", input_name(request.second),
                                in.offset(), error.what()));
    }
  });
  return 0;
}

}  // namespace

std::vector<Command> json_commands() {
  return {
      {"tojson", R"([options]... <file>
Print a file's records as JSON, one a line.
  --pretty                   Lay each out over several lines.
  --head[=N]                 Only the first N, or 10.
  --reader-schema JSON       Resolve the records to this schema.
  --reader-schema-file FILE)",
       to_json},
      {"fromjson", R"([options]... <file>
Write JSON records to standard output as an Avro file.
  --schema JSON, --schema-file FILE
  --codec NAME, --level N    null (the default), deflate, snappy, zstandard, bzip2 or xz.)",
       from_json},
      {"jsontofrag", R"([--schema-file FILE | schema]... <file>
Write JSON values to standard output as bare binary ones.)",
       json_to_fragment},
      {"fragtojson", R"([--no-pretty] [--schema-file FILE | schema]... <file>
Print bare binary values as JSON.)",
       fragment_to_json},
  };
}

}  // namespace millrace::cli
