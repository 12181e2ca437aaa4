#pragma once

// Files of JSON values: one a line, or laid out in any other way.

#include <cstdint>
#include <string>
#include <string_view>

#include "avro/json/json_encoder.hpp"
#include "io/peeking_reader.hpp"

namespace millrace::avro::detail {

/// Some whole values of a file.
class JsonBatch {
 public:
  void assign(std::string_view text, const std::string& file, std::uint64_t first_line);

  bool has_next();
  /// After has_next(): appends the value's binary encoding. Errors name the file and line.
  void read(const Node& type, StringWriter& out);

 private:
  [[noreturn]] void refuse(std::string_view cause) const;

  StringWriter text_;
  std::string_view unread_;
  std::string file_;
  std::uint64_t first_line_ = 1;
  bool one_a_line_ = true;
  JsonEncoder encoder_;
};

/// Cuts a file into batches without parsing it.
class JsonFile {
 public:
  /// "-" is standard input.
  explicit JsonFile(const std::string& path);

  /// False at the end.
  bool read(JsonBatch& batch);

 private:
  [[noreturn]] void refuse(std::string_view cause) const;

  std::string name_;
  PeekingReader in_;
  std::uint64_t line_ = 1;
};

}  // namespace millrace::avro::detail
