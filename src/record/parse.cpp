#include "millrace/record/parse.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "millrace/base/error.hpp"

namespace millrace::detail {

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kShown = 120;
  std::string shown = "\"";
  for (const char byte : text.substr(0, kShown)) {
    const auto code = static_cast<unsigned char>(byte);
    if (byte == '\t') {
      shown += "\\t";
    } else if (code < ' ' || code == 0x7f) {
      shown += fmt::format("\\x{:02x}", code);
    } else {
      shown += byte;
    }
  }
  return shown + (text.size() > kShown ? "\"..." : "\"");
}

void throw_bad_number(std::string_view text, std::errc cause, bool whole) {
  if (cause == std::errc::result_out_of_range) {
    throw Error(fmt::format("{} is out of range for its type", in_quotes(text)));
  }
  throw Error(fmt::format("{} is not a {}number", in_quotes(text), whole ? "whole " : ""));
}

void throw_bad_field_count(std::string_view text, char separator, std::size_t expected) {
  throw Error(fmt::format("expected {} fields separated by {}, but found {} in {}", expected,
                          in_quotes({&separator, 1}), std::ranges::count(text, separator) + 1,
                          in_quotes(text)));
}

void throw_bad_word_count(std::string_view text, std::size_t expected) {
  throw Error(fmt::format("expected {} words, but found {} in {}", expected,
                          std::ranges::distance(words(text)), in_quotes(text)));
}

}  // namespace millrace::detail
