// Avro 1.2 kept its metadata in a footer, whose size is the file's last four bytes. A block is the
// sync marker, a count and the records; a count of -1 marks a footer, and is followed by its size.

#include <fmt/core.h>

#include "avro/container/header.hpp"

namespace millrace::avro::detail {

std::string modernise(std::string_view file) {
  const std::size_t footer_size =
      big_endian(load<std::uint32_t>(file.end() - sizeof(std::uint32_t)));
  if (footer_size > file.size()) throw BadData("it is cut short or damaged");
  Reader footer(file.substr(file.size() - footer_size));
  const Metadata metadata = read_metadata(footer);
  const std::string_view marker = find_metadata(metadata, "sync").value_or("");
  const std::string_view json = find_metadata(metadata, "schema").value_or("");
  if (marker.size() != kSyncSize) throw BadData("it has no sync marker");
  if (find_metadata(metadata, "codec").value_or("null") != "null")
    throw BadData("it is compressed");
  const Schema schema = Schema::parse_leniently(json);

  WriteOptions options;
  for (const auto& entry : metadata) {
    const std::string& key = entry.first;
    if (key != "sync" && key != "schema" && key != "codec" && key != "count")
      options.metadata.push_back(entry);
  }
  const auto sync = load<Sync>(marker.data());
  StringWriter out;
  out.append(make_header(json, options, sync));
  BlockWriter blocks(out, options, sync);
  for (Reader in(file.substr(kOldMagic.size())); in.remaining() > 0;) {
    if (in.take(kSyncSize) != marker) throw BadData("a sync marker is wrong");
    const std::int64_t claimed = in.read_long();
    if (claimed == -1) {
      in.read_bytes();
      continue;
    }
    const std::size_t count =
        in.check_count(static_cast<std::size_t>(claimed), schema->empty_parts);
    const char* start = in.position();
    for (std::size_t record = 0; record < count; ++record) take_value(in, *schema);
    blocks.write_block(count, {start, in.position()});
  }
  return out.str();
}

}  // namespace millrace::avro::detail
