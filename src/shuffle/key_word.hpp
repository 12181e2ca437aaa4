#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "millrace/base/bytes.hpp"

namespace millrace::detail {

/// Eight bytes of a padded key from `depth` on, with zeros past its end, as a number in their
/// order.
inline std::uint64_t key_word(std::string_view key, std::size_t depth) {
  const std::size_t start = std::min(depth, key.size());
  const std::size_t count = std::min<std::size_t>(key.size() - start, 8);
  // Two shifts, since one of 64 is undefined and a branch would mispredict.
  const std::uint64_t beyond = ~std::uint64_t{0} >> (4 * count) >> (4 * count);
  return big_endian(load<std::uint64_t>(key.data() + start)) & ~beyond;
}

}  // namespace millrace::detail
