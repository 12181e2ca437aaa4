#pragma once

// C++ types for what Avro has and the standard library lacks. docs/avro.md has the whole mapping.

#include <array>
#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace millrace::avro {

struct Bytes {
  std::string value;
  auto operator<=>(const Bytes&) const = default;
};

template <std::size_t Size>
struct Fixed {
  std::array<char, Size> value{};
  bool operator==(const Fixed&) const = default;
};

/// The union [T, "null"]. A plain std::optional is ["null", T].
template <class T>
struct NullLast : std::optional<T> {
  using std::optional<T>::optional;
  NullLast(std::optional<T> value) : std::optional<T>(std::move(value)) {}

  friend bool operator==(const NullLast& a, const NullLast& b) {
    return a && b ? *a == *b : a.has_value() == b.has_value();
  }
};

/// A T on the heap that copies and compares as a T does, so that a record can hold itself.
template <class T>
class Box {
 public:
  Box() : value_(std::make_unique<T>()) {}
  Box(T value) : value_(std::make_unique<T>(std::move(value))) {}
  Box(const Box& other) : Box(*other) {}
  Box(Box&&) noexcept = default;
  Box& operator=(Box other) noexcept {
    value_ = std::move(other.value_);
    return *this;
  }
  ~Box() = default;

  T& operator*() { return *value_; }
  const T& operator*() const { return *value_; }
  T* operator->() { return value_.get(); }
  const T* operator->() const { return value_.get(); }
  bool operator==(const Box& other) const { return **this == *other; }

 private:
  std::unique_ptr<T> value_;
};

namespace detail {

/// `unscaled` is big-endian two's complement.
std::string decimal_text(std::string_view unscaled, int scale);
std::string decimal_bytes(__int128_t unscaled, std::size_t size, int precision);

}  // namespace detail

/// unscaled / 10^Scale, stored as bytes or else in a fixed of FixedSize.
template <int Precision, int Scale, std::size_t FixedSize = 0>
  requires(Precision >= 1 && Precision <= 38 && Scale >= 0 && Scale <= Precision)
struct Decimal {
  __int128_t unscaled = 0;

  /// As in "-12.50".
  [[nodiscard]] std::string to_string() const {
    return detail::decimal_text(detail::decimal_bytes(unscaled, 0, 38), Scale);
  }
  auto operator<=>(const Decimal&) const = default;
};

/// unscaled / 10^scale, where `unscaled` is big-endian two's complement of any length.
struct BigDecimal {
  std::string unscaled;
  std::int32_t scale = 0;

  [[nodiscard]] std::string to_string() const { return detail::decimal_text(unscaled, scale); }
  bool operator==(const BigDecimal&) const = default;
};

/// In its text form.
struct Uuid {
  std::string value;
  auto operator<=>(const Uuid&) const = default;
};

struct Duration {
  std::uint32_t months = 0;
  std::uint32_t days = 0;
  std::uint32_t milliseconds = 0;
  bool operator==(const Duration&) const = default;
};

/// Specialised by generated code, with the type's schema and its fields or number of symbols.
template <class T>
struct Generated;

template <class T>
concept IsGenerated = requires { Generated<T>::kSchema; };

}  // namespace millrace::avro
