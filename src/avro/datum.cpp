#include "millrace/avro/datum.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "avro/json/json_encoder.hpp"
#include "avro/json/json_writer.hpp"
#include "millrace/avro/types.hpp"

namespace millrace::avro {
namespace {

using namespace detail;

struct Opened {
  const Node& type;
  Reader in;
};

Opened open(const Datum& datum, std::initializer_list<Type> types, std::string_view wanted) {
  const Datum value = datum.branch();
  if (std::ranges::count(types, value.type().type) == 0) {
    throw Error(fmt::format("the value is of type {}, not {}", value.type().name, wanted));
  }
  return {value.type(), Reader(value.bytes())};
}

Datum take(Reader& in, const Node& type) { return {type, take_value(in, type)}; }

}  // namespace

Datum Datum::branch() const {
  if (type_->type != Type::union_of) return *this;
  Reader in(bytes_);
  const Node& held = *type_->children[in.read_index(type_->children.size())];
  return {held, in.take(in.remaining())};
}

bool Datum::as_bool() const { return open(*this, {Type::boolean}, "a boolean").in.read_bool(); }

std::int64_t Datum::as_long() const {
  return open(*this, {Type::int32, Type::int64}, "a whole number").in.read_long();
}

double Datum::as_double() const {
  auto [type, in] =
      open(*this, {Type::int32, Type::int64, Type::float32, Type::float64}, "a number");
  if (type.type == Type::float32) return in.read_raw<float>();
  return type.type == Type::float64 ? in.read_raw<double>() : static_cast<double>(in.read_long());
}

std::string_view Datum::as_string() const {
  auto [type, in] =
      open(*this, {Type::string, Type::bytes, Type::fixed, Type::enumeration}, "a string");
  if (type.type == Type::enumeration) return type.symbols[in.read_index(type.symbols.size())];
  return type.type == Type::fixed ? in.take(type.size) : in.read_bytes();
}

std::string Datum::as_decimal() const {
  const Node& held = branch().type();
  if (held.logical == Logical::decimal) return decimal_text(as_string(), held.scale);
  if (held.logical != Logical::big_decimal) throw Error("the value is no decimal");
  Reader in(as_string());
  const std::string_view unscaled = in.read_bytes();
  return decimal_text(unscaled, in.read_int());
}

Datum Datum::operator[](std::string_view field) const {
  auto [type, in] = open(*this, {Type::record}, "a record");
  for (const Field& next : type.fields) {
    if (next.name == field) return take(in, *next.type);
    skip_value(in, *next.type);
  }
  throw Error(fmt::format("{} has no field {}", type.name, field));
}

std::vector<Datum> Datum::items() const {
  Opened value = open(*this, {Type::array, Type::record}, "an array");
  std::vector<Datum> all;
  if (value.type.type == Type::record) {
    for (const Node* field : value.type.children) all.push_back(take(value.in, *field));
  } else {
    read_items(value.in, empty_parts_of_items(value.type),
               [&] { all.push_back(take(value.in, *value.type.children.front())); });
  }
  return all;
}

std::vector<std::pair<std::string_view, Datum>> Datum::entries() const {
  Opened map = open(*this, {Type::map}, "a map");
  std::vector<std::pair<std::string_view, Datum>> all;
  read_items(map.in, 0, [&] {
    const std::string_view key = map.in.read_bytes();
    all.emplace_back(key, take(map.in, *map.type.children.front()));
  });
  return all;
}

std::string Datum::to_json() const {
  StringWriter out;
  Reader in(bytes_);
  JsonWriter(out).write(in, *type_);
  require_end(in);
  return out.str();
}

std::string from_json(const Schema& schema, std::string_view json) {
  JsonEncoder encoder;
  StringWriter padded;
  padded.append(json);
  if (!encoder.parse(padded.bytes()))
    throw Error(fmt::format("this is not valid JSON: {}", encoder.parse_error()));
  StringWriter out;
  encoder.encode(*schema, out);
  return out.str();
}

}  // namespace millrace::avro
