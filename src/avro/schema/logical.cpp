#include "avro/schema/logical.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace millrace::avro::detail {
namespace {

constexpr std::size_t kAnySize = SIZE_MAX;

struct Rule {
  std::string_view name;
  Logical logical;
  Type base;
  std::size_t size = kAnySize;
};

constexpr auto kRules = std::to_array<Rule>({
    {"decimal", Logical::decimal, Type::bytes},
    {"decimal", Logical::decimal, Type::fixed},
    {"big-decimal", Logical::big_decimal, Type::bytes},
    {"uuid", Logical::uuid, Type::string},
    {"uuid", Logical::uuid, Type::fixed, 16},
    {"duration", Logical::duration, Type::fixed, 12},
    {"date", Logical::date, Type::int32},
    {"time-millis", Logical::time_millis, Type::int32},
    {"time-micros", Logical::time_micros, Type::int64},
    {"timestamp-millis", Logical::timestamp_millis, Type::int64},
    {"timestamp-micros", Logical::timestamp_micros, Type::int64},
    {"timestamp-nanos", Logical::timestamp_nanos, Type::int64},
    {"local-timestamp-millis", Logical::local_timestamp_millis, Type::int64},
    {"local-timestamp-micros", Logical::local_timestamp_micros, Type::int64},
    {"local-timestamp-nanos", Logical::local_timestamp_nanos, Type::int64},
});

std::string_view property(const Node& node, std::string_view key, std::string_view fallback) {
  const auto found = std::ranges::find(node.properties, key, &Properties::value_type::first);
  return found == node.properties.end() ? fallback : found->second;
}

// -1 for anything but a whole number.
int as_int(std::string_view json) {
  int number = -1;
  return std::from_chars(json.begin(), json.end(), number).ptr == json.end() ? number : -1;
}

bool read_decimal(Node& node) {
  const int precision = as_int(property(node, "precision", ""));
  const int scale = as_int(property(node, "scale", "0"));
  const double most_digits = std::log10(2) * ((8 * static_cast<double>(node.size)) - 1);
  if (precision < 1 || scale < 0 || scale > precision) return false;
  if (node.type == Type::fixed && precision > most_digits) return false;
  node.precision = precision;
  node.scale = scale;
  return true;
}

}  // namespace

void find_logical_type(Node& node) {
  const std::string_view json = property(node, "logicalType", "");
  if (!json.starts_with('"')) return;
  const auto* rule = std::ranges::find_if(kRules, [&](const Rule& candidate) {
    return candidate.name == json.substr(1, json.size() - 2) && candidate.base == node.type &&
           (candidate.size == kAnySize || candidate.size == node.size);
  });
  if (rule != kRules.end() && (rule->logical != Logical::decimal || read_decimal(node))) {
    node.logical = rule->logical;
  }
}

std::string_view logical_name(Logical logical) {
  const auto* rule = std::ranges::find(kRules, logical, &Rule::logical);
  return rule == kRules.end() ? "" : rule->name;
}

}  // namespace millrace::avro::detail
