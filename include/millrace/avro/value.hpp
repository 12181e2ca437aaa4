#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "millrace/avro/datum.hpp"
#include "millrace/base/string_writer.hpp"

namespace millrace::avro {

/// A generic value that can be built and changed. It meets its schema only when it is written.
///
/// A string also stands for bytes, a fixed or an enum's symbol, and members for a record or a map.
/// A union takes the first branch that fits, and a field that is not set takes its default.
class Value {
 public:
  using Items = std::vector<Value>;
  using Members = std::vector<std::pair<std::string, Value>>;
  using Content =
      std::variant<std::monostate, bool, std::int64_t, double, std::string, Items, Members>;

  /// Null.
  Value() = default;
  Value(std::same_as<bool> auto flag) : content(flag) {}
  Value(std::int64_t number) : content(number) {}
  Value(int number) : content(std::int64_t{number}) {}
  Value(double number) : content(number) {}
  Value(std::string text) : content(std::move(text)) {}
  Value(std::string_view text) : content(std::string(text)) {}
  Value(const char* text) : content(std::string(text)) {}
  Value(Items items) : content(std::move(items)) {}
  Value(Members members) : content(std::move(members)) {}
  /// A copy of all of it, which keeps to the branches of its unions.
  explicit Value(const Datum& datum);

  /// The member of that name, which is added if need be. Null becomes a value with members.
  Value& operator[](std::string_view name);

  Content content;
  std::string branch;  ///< If set, the full name of the branch to take in a union.
};

namespace detail {

void write_value(StringWriter& out, const Node& type, const Value& value);

}  // namespace detail

/// The binary encoding. Throws Error, naming the field, if the value does not fit the schema.
std::string encode(const Schema& schema, const Value& value);

}  // namespace millrace::avro
