#pragma once

#include <string_view>

#include "millrace/avro/schema.hpp"

namespace millrace::avro::detail {

/// Sets the node's logical type from its properties, if they name a valid one.
void find_logical_type(Node& node);

std::string_view logical_name(Logical logical);

}  // namespace millrace::avro::detail
