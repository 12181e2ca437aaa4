#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "avro/json/json_encoder.hpp"
#include "io/peeking_reader.hpp"

namespace millrace::avro::detail {

/// Reads a file of JSON values: one a line, or laid out in any other way.
class JsonValues {
 public:
  /// "-" is standard input.
  explicit JsonValues(const std::string& path);

  bool has_next();
  /// After has_next(): appends the value's binary encoding. Errors name the file and line.
  void read(const Node& type, StringWriter& out);

 private:
  /// The unread text up to what find_end(text) gives, or to the end of the file.
  std::string_view read_until(auto find_end);
  [[noreturn]] void refuse(std::string_view cause) const;

  std::string name_;
  PeekingReader in_;
  JsonEncoder encoder_;
  std::uint64_t line_ = 1;
  bool one_a_line_ = true;
};

}  // namespace millrace::avro::detail
