#include <fmt/core.h>

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>

#include "millrace/avro/binding.hpp"

namespace millrace::avro::detail {
namespace {

// Printing takes time in the square of the length.
constexpr std::size_t kMaxPrintedBytes = 10'000;
constexpr int kMaxPlainScale = 10'000;

bool is_negative(std::string_view bytes) { return !bytes.empty() && (bytes.front() & 0x80) != 0; }

// Without the leading bytes that only repeat the sign.
std::string_view shortest(std::string_view bytes) {
  while (bytes.size() > 1 && bytes.front() == (is_negative(bytes.substr(1)) ? '\xff' : '\0')) {
    bytes.remove_prefix(1);
  }
  return bytes;
}

}  // namespace

std::string decimal_text(std::string_view unscaled, int scale) {
  if (unscaled.size() > kMaxPrintedBytes) throw BadData("a decimal is longer than 10,000 bytes");
  boost::multiprecision::cpp_int number = is_negative(unscaled) ? -1 : 0;
  for (const char byte : unscaled) number = (number * 256) + static_cast<unsigned char>(byte);
  if (scale < 0 || scale > kMaxPlainScale)
    return fmt::format("{}E{:+}", number.str(), -std::int64_t{scale});

  const auto places = static_cast<std::size_t>(scale);
  std::string digits = fmt::format("{:0>{}}", number.str().substr(number < 0 ? 1 : 0), places + 1);
  if (places > 0) digits.insert(digits.size() - places, 1, '.');
  return digits.insert(0, number < 0 ? 1 : 0, '-');
}

std::string decimal_bytes(__int128_t unscaled, std::size_t size, int precision) {
  __int128_t limit = 1;
  for (int digit = 0; digit < precision; ++digit) limit *= 10;
  if (unscaled >= limit || unscaled <= -limit) {
    throw Error(fmt::format("a decimal has more than the {} digits of its type", precision));
  }
  std::string bytes(std::max(size, sizeof unscaled), '\0');
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte, unscaled >>= 8) {
    *byte = static_cast<char>(unscaled);
  }
  return bytes.substr(bytes.size() - (size > 0 ? size : shortest(bytes).size()));
}

__int128_t read_decimal(std::string_view bytes) {
  bytes = shortest(bytes);
  if (bytes.size() > sizeof(__int128_t)) throw BadData("a decimal has more than 38 digits");
  __uint128_t bits = is_negative(bytes) ? ~__uint128_t{0} : 0;
  for (const char byte : bytes) bits = (bits << 8) | static_cast<unsigned char>(byte);
  return static_cast<__int128_t>(bits);
}

}  // namespace millrace::avro::detail
