#pragma once

// JSON as text, whatever it stands for.

#include <cstdint>
#include <string>
#include <string_view>

#include "millrace/base/byte_writer.hpp"

namespace millrace::avro::detail {

bool is_utf8(std::string_view text);

/// Bytes that are not UTF-8 become U+FFFD, as they do in Java.
void write_json_string(millrace::detail::ByteWriter& out, std::string_view text);
/// One code point for each byte.
void write_json_bytes(millrace::detail::ByteWriter& out, std::string_view bytes);
std::string json_string(std::string_view text);

/// Where the string that opens at `quote` ends, or npos if the text ends first.
std::size_t end_of_json_string(std::string_view json, std::size_t quote);

/// Lays out JSON that has no white space as Java's tools do.
std::string pretty_json(std::string_view compact);

}  // namespace millrace::avro::detail
