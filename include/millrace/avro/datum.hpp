#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "millrace/avro/schema.hpp"

namespace millrace::avro {

/// A generic record, or any other value: a view of its encoded bytes, with its type. Nothing is
/// decoded until it is asked for. It lasts as long as the bytes and the schema do.
///
/// The accessors look through a union at the branch that is there, and throw Error for a value of
/// another type.
class Datum {
 public:
  Datum() = default;
  Datum(const Node& type, std::string_view bytes) : type_(&type), bytes_(bytes) {}
  Datum(const Schema& schema, std::string_view bytes) : Datum(*schema, bytes) {}

  [[nodiscard]] const Node& type() const { return *type_; }
  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  /// The branch that a union holds; any other value is its own.
  [[nodiscard]] Datum branch() const;
  [[nodiscard]] bool is_null() const { return branch().type().type == Type::null; }

  [[nodiscard]] bool as_bool() const;
  /// An int or long, and so a date, time or timestamp.
  [[nodiscard]] std::int64_t as_long() const;
  /// Any number.
  [[nodiscard]] double as_double() const;
  /// A string, bytes, fixed, or an enum's symbol.
  [[nodiscard]] std::string_view as_string() const;
  /// A decimal or big-decimal, exactly, as in "-12.50".
  [[nodiscard]] std::string as_decimal() const;

  /// A record's field.
  [[nodiscard]] Datum operator[](std::string_view field) const;
  /// An array's items, or a record's fields.
  [[nodiscard]] std::vector<Datum> items() const;
  [[nodiscard]] std::vector<std::pair<std::string_view, Datum>> entries() const;

  /// Avro's JSON encoding.
  [[nodiscard]] std::string to_json() const;

 private:
  const Node* type_ = nullptr;
  std::string_view bytes_;
};

/// The binary encoding of a value in Avro's JSON encoding. Throws Error if it does not fit.
std::string from_json(const Schema& schema, std::string_view json);

}  // namespace millrace::avro
