#pragma once

#include <cstdint>
#include <string>

#include "millrace/avro/schema.hpp"

namespace millrace::avro::detail {

enum class Style : std::uint8_t {
  java,        ///< Everything, in Java's order.
  portable,    ///< The same, but it means the same inside any namespace.
  comparable,  ///< Without docs and aliases, and with properties sorted.
  shallow,     ///< As comparable, but named types within are only named.
  canonical
};

std::string print_schema(const Node& node, Style style);

}  // namespace millrace::avro::detail
