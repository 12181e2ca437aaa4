#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "millrace/shuffle/key_order.hpp"

namespace millrace::detail {

/// A place between two keys in a KeyOrder.
class Boundary {
 public:
  /// For the number of partitions, this is the place after all keys.
  static Boundary partition_start(const KeyOrder& order, std::size_t partition);
  static Boundary before_group(const KeyOrder& order, std::string_view key);
  static Boundary before_key(const KeyOrder& order, std::string_view key);
  static Boundary after_key(const KeyOrder& order, std::string_view key);

  [[nodiscard]] bool is_after(const KeyOrder& order, std::string_view other) const;

  /// Without a custom comparison, keys lie before the boundary exactly if they are less than this.
  [[nodiscard]] std::string_view key() const { return {padded_.data(), padded_.size() - kPadding}; }

 private:
  enum class Kind : std::uint8_t { before_bytes, before_group, before_key, after_key, after_all };

  Boundary(Kind kind, std::string key) : kind_(kind), padded_(std::move(key)) {
    padded_.append(kPadding, '\0');
  }

  Kind kind_;
  std::string padded_;
};

}  // namespace millrace::detail
