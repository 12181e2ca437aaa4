#include "millrace/record/encode.hpp"

#include <bit>

namespace millrace::detail {
namespace {

bool needs_escape(char byte) { return static_cast<unsigned char>(byte) <= kEscape; }

}  // namespace

std::size_t count_escapes(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, needs_escape));
}

char* write_escaped(char* to, std::string_view text) {
  while (!text.empty()) {
    const std::uint64_t escapes =
        match_bytes(text, [](Lanes lanes) { return lanes.between(kTerminator, kEscape); });
    const std::string_view plain =
        text.substr(0, static_cast<std::size_t>(std::countr_zero(escapes)));
    to = copy_padded(to, plain);
    text.remove_prefix(plain.size());
    for (; !text.empty() && needs_escape(text.front()); text.remove_prefix(1)) {
      *to++ = kEscape;
      *to++ = static_cast<char>(text.front() + 1);
    }
  }
  return to;
}

}  // namespace millrace::detail
