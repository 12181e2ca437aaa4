#pragma once

#include <cstdint>
#include <utility>

#include "millrace/base/error.hpp"
#include "millrace/job/context.hpp"
#include "millrace/record/shape.hpp"

namespace millrace {
namespace detail {

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool> && !std::same_as<T, char>;

/// Whether a From may be passed as a To. An int may narrow, since literals are ints.
template <class From, class To>
constexpr bool fits() {
  if constexpr (std::same_as<From, To>) {
    return true;
  } else if constexpr (Integer<To>) {
    return Integer<From> && (sizeof(From) <= sizeof(To) || std::same_as<From, int>);
  } else if constexpr (Floating<To>) {
    return (Integer<From> || Floating<From>) && sizeof(From) <= sizeof(To);
  } else if constexpr (Scalar<To>) {
    return false;
  } else if constexpr (Reversed<To>) {
    return fits<From, decltype(To::value)>();
  } else if constexpr (Optional<To> && Scalar<From>) {
    return fits<From, typename To::value_type>();
  } else if constexpr (TupleLike<To> && TupleLike<From>) {
    if constexpr (kFieldCount<From> != kFieldCount<To>) {
      return false;
    } else {
      return std::convertible_to<From, To> && with_indices<kFieldCount<To>>([](auto... index) {
               return (fits<Field<index, From>, Field<index, To>>() && ...);
             });
    }
  } else {
    return std::convertible_to<const From&, Borrowed<To>>;
  }
}

template <class To, class From>
decltype(auto) convert(const From& value) {
  if constexpr (std::same_as<From, Borrowed<To>>) {
    return (value);
  } else if constexpr (Reversed<To>) {
    return To(as_owned<decltype(To::value)>(convert<decltype(To::value)>(value)));
  } else {
    if constexpr (Integer<To>) {
      if (!std::in_range<To>(value)) throw Error("an emitted number is out of range for its type");
    }
    return static_cast<Borrowed<To>>(value);
  }
}

}  // namespace detail

/// The `out` of a mapper or reducer, which takes it as `auto&`.
template <class Key, class Value, class Target>
class Emitter : public TaskContext {
 public:
  Emitter(detail::TaskState& state, Target& target, std::int64_t& emitted)
      : TaskContext(state), target_(target), emitted_(emitted) {}

  /// Copies both at once, so views need only last for the call.
  template <class K = Key, class V = Value>
  void emit(const K& key, const V& value) {
    constexpr bool kKeyFits = detail::fits<K, Key>();
    constexpr bool kValueFits = detail::fits<V, Value>();
    static_assert(kKeyFits, "millrace: the key given to emit() is not of the declared key type.");
    static_assert(kValueFits || !kKeyFits,
                  "millrace: the value given to emit() is not of the declared value type.");
    if constexpr (kKeyFits && kValueFits) {
      target_.put(detail::convert<Key>(key), detail::convert<Value>(value));
      ++emitted_;
    }
  }

  /// For keys without values.
  template <class K = Key>
  void emit(const K& key) {
    static_assert(std::same_as<Value, None>, "millrace: emit() needs a value as well as a key.");
    if constexpr (std::same_as<Value, None>) emit(key, None{});
  }

 private:
  Target& target_;
  std::int64_t& emitted_;
};

}  // namespace millrace
