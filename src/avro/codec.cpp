#include <fmt/core.h>

#include <utility>

#include "millrace/avro/message.hpp"

namespace millrace::avro {
namespace {

constexpr std::string_view kMessageMarker = "\xc3\x01";

}  // namespace

void detail::ValueWriter::write(StringWriter& out, const Datum& datum) {
  Reader in(datum.bytes());
  const Node& type = datum.type();
  if (&type == &*schema_) {
    out.append(take_value(in, type));
  } else {
    if (!resolvers_.contains(&type)) resolvers_.try_emplace(&type, Schema(type), schema_);
    resolvers_.at(&type).translate(in, out);
  }
  require_end(in);
}

std::string encode_message(const Datum& datum) {
  // A fingerprint takes far longer to work out than a small message does to write.
  static thread_local std::pair<std::optional<std::uint64_t>, std::uint64_t> last;
  if (last.first != datum.type().id) last = {datum.type().id, Schema(datum.type()).fingerprint()};
  std::string message(kMessageMarker);
  message.resize(detail::kMessageHeaderSize);
  detail::store(&message[kMessageMarker.size()], last.second);
  return message.append(datum.bytes());
}

std::uint64_t fingerprint_of_message(std::string_view message) {
  if (!message.starts_with(kMessageMarker) || message.size() < detail::kMessageHeaderSize) {
    throw BadData("the bytes are not in Avro's single-object encoding");
  }
  return detail::load<std::uint64_t>(&message[kMessageMarker.size()]);
}

void detail::throw_unknown_fingerprint(std::uint64_t fingerprint) {
  throw BadData(fmt::format("no known schema has the message's fingerprint {:016x}",
                            big_endian(fingerprint)));
}

}  // namespace millrace::avro
