#pragma once

// Keys and values are made of: bool, char, integers, float, double, enums, std::string and
// std::string_view; std::optional, std::vector, std::pair, std::tuple and std::array of these;
// plain structs of these, to any depth; and the types below.

#include <compare>
#include <utility>

namespace millrace {

/// The value of a key that has none.
struct None {
  auto operator<=>(const None&) const = default;
};

/// A key or field that sorts from largest to smallest.
template <class T>
struct Descending {
  Descending() = default;
  Descending(T wrapped) : value(std::move(wrapped)) {}
  operator const T&() const { return value; }

  friend bool operator==(const Descending& a, const Descending& b) { return a.value == b.value; }
  friend auto operator<=>(const Descending& a, const Descending& b) { return b.value <=> a.value; }

  T value{};
};

/// Specialise this to give a type its own bytes and order. It is then stored, ordered, partitioned
/// and printed as its stand-in, which may be of any supported type:
///
///     template <> struct millrace::Encoding<Version> {
///       static std::tuple<int, int> encode(const Version& version);
///       static Version decode(std::tuple<int, int> parts);
///     };
///
/// It may also have `static std::string order(const T&)`, or one that returns a view that lasts
/// until the thread's next call. Keys are then ordered, grouped and partitioned by those bytes, and
/// each is kept whole beside its value. Such a type can only be a whole key. Keys are combined
/// before the shuffle only if `static bool order_is_exact()` says that those which tie are equal.
template <class T>
struct Encoding;

}  // namespace millrace
