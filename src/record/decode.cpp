#include "millrace/record/decode.hpp"

#include <algorithm>

namespace millrace::detail {

std::string_view Decoder::read_escaped(bool inverted) {
  const char flip = inverted ? '\xff' : '\0';
  const std::string_view stored =
      rest_.substr(0, rest_.find(static_cast<char>(kTerminator ^ flip)));
  rest_.remove_prefix(stored.size() + 1);

  if (scratch_used_ == scratch_.size()) scratch_.emplace_back();
  std::vector<char>& text = scratch_[scratch_used_++];
  text.resize(std::max(text.size(), stored.size()));
  std::size_t size = 0;
  for (std::size_t at = 0; at < stored.size(); ++at) {
    const auto byte = static_cast<char>(stored[at] ^ flip);
    text[size++] = byte == kEscape ? static_cast<char>((stored[++at] ^ flip) - 1) : byte;
  }
  return {text.data(), size};
}

}  // namespace millrace::detail
