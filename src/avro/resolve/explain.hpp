#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "avro/resolve/plan.hpp"

namespace millrace::avro::detail {

/// A plan in words.
struct Explanation {
  std::vector<std::string> problems;
  std::vector<std::string> changes;
};

Explanation explain(const Plan& plan);

std::string at_field(std::string_view path, std::string_view sentence);
std::string missing_symbol(const Step& step, std::size_t symbol);

}  // namespace millrace::avro::detail
