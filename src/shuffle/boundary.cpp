#include "shuffle/boundary.hpp"

#include <array>

namespace millrace::detail {

Boundary Boundary::partition_start(const KeyOrder& order, std::size_t partition) {
  if (partition == order.partitions()) return {Kind::after_all, {}};
  std::array<char, sizeof(std::uint32_t)> bytes{};
  return {Kind::before_bytes, {bytes.data(), order.write_partition(bytes.data(), partition)}};
}

Boundary Boundary::before_group(const KeyOrder& order, std::string_view key) {
  if (order.custom_less) return {Kind::before_group, std::string(key)};
  return {Kind::before_bytes, std::string(order.group_of(key))};
}

Boundary Boundary::before_key(const KeyOrder& order, std::string_view key) {
  return {order.custom_less ? Kind::before_key : Kind::before_bytes, std::string(key)};
}

Boundary Boundary::after_key(const KeyOrder& order, std::string_view key) {
  if (order.custom_less) return {Kind::after_key, std::string(key)};
  return {Kind::before_bytes, std::string(key) + '\0'};
}

bool Boundary::is_after(const KeyOrder& order, std::string_view other) const {
  switch (kind_) {
    case Kind::before_bytes:
      return other < key();
    case Kind::before_group:
      return order.less(other, key()) && !order.is_in_group(other, order.group_of(key()));
    case Kind::before_key:
      return order.less(other, key());
    case Kind::after_key:
      return !order.less(key(), other);
    case Kind::after_all:
      break;
  }
  return true;
}

}  // namespace millrace::detail
