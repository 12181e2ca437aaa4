#include <fmt/core.h>

#include "avro/random_data.hpp"
#include "base/memory_plan.hpp"
#include "cli/avro/shared.hpp"
#include "format/line_reader.hpp"
#include "io/user_files.hpp"
#include "millrace/format/line_scanner.hpp"

namespace millrace::cli {
namespace {

using namespace detail;

constexpr std::string_view kTextSchema = R"("bytes")";

int random(Driver& /*driver*/, Args args) {
  const Flags flags(args, {"schema:", "schema-file:", "codec:", "level:", "count:", "seed:"});
  const std::string& path = flags.operands(1, 1).front();
  const avro::Schema schema = required_schema(flags);
  const std::optional<std::int64_t> count = flags.get_int("count");
  if (!count) throw UsageError("give --count");
  avro::detail::RandomData data(static_cast<std::uint64_t>(
      flags.get_int("seed", INT64_MIN).value_or(std::random_device()())));
  avro::detail::FileBlockWriter out(path, schema.to_json(), codec_flags(flags, "deflate"));
  for (std::int64_t record = 0; record < *count; ++record) {
    out.blocks().add([&](StringWriter& to) { data.write(to, *schema); });
  }
  return 0;
}

int from_text(Driver& driver, Args args) {
  const Flags flags(args, {"codec:", "level:"});
  const std::vector<std::string>& paths = flags.operands(2, 2);
  const std::size_t max_line = max_block_size(driver.settings()) / 2;
  const std::string name = input_name(paths[0]);
  LineReader reader(
      open_user_file(paths[0]), Split{name}, Terminator(""),
      {256 * kKiB, max_line, fmt::format("the line is longer than {} bytes", max_line)},
      [&](std::uint64_t offset) { return fmt::format("{}: offset {}", name, offset); });
  avro::detail::FileBlockWriter out(paths[1], kTextSchema, codec_flags(flags, "deflate"));
  LineScanner scanner({});
  MemoryPool pool(0);
  for (Buffer buffer; const std::optional<Chunk> chunk = reader.next(buffer, pool);) {
    scanner.for_each(*chunk, [&](std::string_view line, std::uint64_t /*offset*/) {
      out.blocks().add([&](StringWriter& to) { avro::detail::write_bytes(to, line); });
    });
  }
  return 0;
}

int to_text(Driver& driver, Args args) {
  const Flags flags(args, {});
  const std::vector<std::string>& paths = flags.operands(2, 2);
  avro::FileReader<> records(paths[0], max_block_size(driver.settings()));
  if (records.writer_schema()->type != avro::Type::bytes) {
    throw Error(fmt::format("the schema of {} is not {}", input_name(paths[0]), kTextSchema));
  }
  BufferedWriter out(replace_user_file(paths[1]));
  for (const avro::Datum& line : records) {
    out.append(line.as_string());
    out.append('\n');
  }
  out.close();
  return 0;
}

}  // namespace

std::vector<Command> conversion_commands() {
  return {
      {"random", R"([options]... <output>
Write a file of made-up records.
  --schema JSON, --schema-file FILE
  --count N, --seed N
  --codec NAME, --level N  The default is deflate.)",
       random},
      {"fromtext",
       "[--codec NAME] [--level N] <input> <output>\nWrite each line of a text as a record of "
       "bytes.",
       from_text},
      {"totext", "<input> <output>\nWrite each record of bytes as a line.", to_text},
  };
}

}  // namespace millrace::cli
