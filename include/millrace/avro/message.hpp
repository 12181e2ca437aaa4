#pragma once

// Avro's single-object encoding: a marker, the fingerprint of the writer's schema, and the value.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "millrace/avro/codec.hpp"

namespace millrace::avro {

std::string encode_message(const Datum& datum);

template <class T>
std::string encode_message(const T& value) {
  return encode_message(Datum(schema_of<T>(), encode(value)));
}

/// Throws BadData unless the bytes start as a message does.
std::uint64_t fingerprint_of_message(std::string_view message);

namespace detail {

inline constexpr std::size_t kMessageHeaderSize = 10;
[[noreturn]] void throw_unknown_fingerprint(std::uint64_t fingerprint);

}  // namespace detail

/// Reads messages of its own schema, and of the others that it has been told of.
template <class T = Datum>
class MessageReader {
 public:
  MessageReader()
    requires(!detail::Generic<T>)
      : reader_(detail::ReaderSchema::of<T>()) {
    add_writer(schema_of<T>());
  }
  explicit MessageReader(const Schema& reader)
    requires detail::Generic<T>
      : reader_{reader} {
    add_writer(reader);
  }

  /// Replaces one with the same fingerprint, which leaves out logical types.
  void add_writer(const Schema& writer) {
    resolvers_.insert_or_assign(writer.fingerprint(), reader_.resolve(writer));
  }

  /// The result lasts until the next call; views in it no longer than the message.
  const T& read(std::string_view message) {
    const std::uint64_t fingerprint = fingerprint_of_message(message);
    const auto found = resolvers_.find(fingerprint);
    if (found == resolvers_.end()) detail::throw_unknown_fingerprint(fingerprint);
    detail::Reader in(message.substr(detail::kMessageHeaderSize));
    const T& value = values_.read(in, found->second);
    detail::require_end(in);
    return value;
  }

 private:
  detail::ReaderSchema reader_;
  std::map<std::uint64_t, Resolver> resolvers_;
  detail::ValueReader<T> values_;
};

}  // namespace millrace::avro
