#pragma once

#include <cstddef>

namespace millrace::detail {

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;
inline constexpr std::size_t kGiB = 1024 * kMiB;

constexpr std::size_t divide_up(std::size_t amount, std::size_t unit) {
  return (amount + unit - 1) / unit;
}

constexpr std::size_t round_up(std::size_t amount, std::size_t unit) {
  return divide_up(amount, unit) * unit;
}

}  // namespace millrace::detail
