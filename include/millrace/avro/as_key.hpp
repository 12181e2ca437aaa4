#pragma once

// Lets Avro records be a job's keys and values. As keys they are ordered and grouped by their
// schema; as text they are JSON. Generated classes and Datum need nothing more. A plain struct is a
// key in its own right, and needs this only if it holds what the engine lacks, such as a map:
//
//     template <> struct millrace::Encoding<Order> : mr::avro::Encoding<Order> {};

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "millrace/avro/codec.hpp"
#include "millrace/record/text_form.hpp"

namespace millrace::avro {
namespace detail {

/// Writes bytes that sort with memcmp as the value does by its schema.
void write_ordered(Reader& in, const Node& type, Order order, StringWriter& out);
/// The same for a whole value. The result lasts until this thread's next call.
std::string_view ordered_bytes(const Datum& datum);

/// Whether values that sort as equal are equal.
bool has_exact_order(const Node& type);

std::uint64_t shuffled_id(const Node& type);
const Node& shuffled_type(std::uint64_t id);

}  // namespace detail

template <class T>
struct Encoding {
  static std::string encode(const T& record) { return avro::encode(record); }
  static T decode(std::string_view bytes) { return avro::decode<T>(bytes); }
  static std::string_view order(const T& record) {
    return detail::ordered_bytes(Datum(schema_of<T>(), avro::encode(record)));
  }
  static bool order_is_exact() { return detail::has_exact_order(*schema_of<T>()); }
};

}  // namespace millrace::avro

template <millrace::avro::IsGenerated T>
  requires std::is_class_v<T>
struct millrace::Encoding<T> : avro::Encoding<T> {};

template <>
struct millrace::Encoding<millrace::avro::Datum> {
  using StandIn = std::pair<std::uint64_t, std::string_view>;

  static StandIn encode(const avro::Datum& datum) {
    return {avro::detail::shuffled_id(datum.type()), datum.bytes()};
  }
  static avro::Datum decode(StandIn stored) {
    return {avro::detail::shuffled_type(stored.first), stored.second};
  }
  static std::string_view order(const avro::Datum& datum) {
    return avro::detail::ordered_bytes(datum);
  }
};

template <>
struct millrace::TextForm<millrace::avro::Datum> {
  static void write(TextWriter& out, const avro::Datum& datum) { out << datum.to_json(); }
};

template <millrace::avro::IsGenerated T>
struct millrace::TextForm<T> {
  static void write(TextWriter& out, const T& value) {
    const std::string bytes = avro::encode(value);
    const avro::Datum datum(avro::schema_of<T>(), bytes);
    if constexpr (std::is_enum_v<T>) {
      out << datum.as_string();
    } else {
      out << datum;
    }
  }
};

/// Null sorts last, as in Avro.
template <class T>
struct millrace::Encoding<millrace::avro::NullLast<T>> {
  using StandIn = Descending<std::optional<Descending<T>>>;

  static StandIn encode(const avro::NullLast<T>& value) {
    return value ? StandIn(Descending<T>(*value)) : StandIn();
  }
  static avro::NullLast<T> decode(const StandIn& stored) {
    return stored.value ? avro::NullLast<T>(stored.value->value) : avro::NullLast<T>();
  }
};
