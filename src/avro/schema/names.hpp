#pragma once

namespace millrace::avro::detail {

/// An ASCII letter, digit or underscore.
constexpr bool is_ascii_name_byte(char c) {
  return (c >= '0' && c <= '9') || c == '_' || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

/// As in Java, letters beyond ASCII are allowed too.
constexpr bool is_name_byte(char c) { return is_ascii_name_byte(c) || (c & 0x80) != 0; }

}  // namespace millrace::avro::detail
