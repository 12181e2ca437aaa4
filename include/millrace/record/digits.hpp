#pragma once

// Eight decimal digits at once, as the bytes of a word. The standard conversions branch on the sign
// and on each digit, and with real data those branches cost more than the arithmetic does.

#include <bit>
#include <cstdint>
#include <string_view>

#include "millrace/base/bytes.hpp"

namespace millrace::detail {

inline constexpr std::uint64_t kEachByte = 0x0101010101010101;
inline constexpr std::uint32_t kEightDigitsEnd = 100'000'000;
inline constexpr std::uint64_t kNotDigits = UINT64_MAX;

/// The value of one to eight digits, or else kNotDigits.
[[gnu::always_inline]] inline std::uint64_t read_digits(std::string_view text) {
  if (text.size() - 1 >= 8) return kNotDigits;
  const Window<8> window(text);
  std::uint64_t digits = (load<std::uint64_t>(window.data()) ^ ('0' * kEachByte))
                         << (8 * (8 - text.size()));
  if (((digits | (digits + (6 * kEachByte))) & (0xf0 * kEachByte)) != 0) return kNotDigits;
  digits = ((digits * 10) + (digits >> 8)) & 0x00ff00ff00ff00ff;
  digits = ((digits * 100) + (digits >> 16)) & 0x0000ffff0000ffff;
  return ((digits * 10'000) + (digits >> 32)) & 0xffffffff;
}

/// Writes a number below kEightDigitsEnd to a padded buffer, and returns the end of it.
inline char* write_digits(char* to, std::uint32_t number) {
  // Each step divides every lane by multiplying, and puts quotient and remainder side by side.
  const std::uint64_t fours = (number / 10'000) | (std::uint64_t{number % 10'000} << 32);
  const std::uint64_t hundreds = ((fours * 10'486) >> 20) & 0x0000007f0000007f;
  const std::uint64_t twos = hundreds | ((fours - (100 * hundreds)) << 16);
  const std::uint64_t tens = ((twos * 103) >> 10) & 0x000f000f000f000f;
  const std::uint64_t digits = tens | ((twos - (10 * tens)) << 8);

  const auto zeros = static_cast<unsigned>(std::countr_zero(digits | (std::uint64_t{1} << 56))) / 8;
  store(to, (digits | ('0' * kEachByte)) >> (8 * zeros));
  return to + 8 - zeros;
}

}  // namespace millrace::detail
