#include <algorithm>

#include "avro/schema/registry.hpp"
#include "avro/schema/walk.hpp"
#include "millrace/avro/as_key.hpp"
#include "millrace/record/encode.hpp"

namespace millrace::avro::detail {
namespace {

template <class T>
[[gnu::always_inline]] inline void put(StringWriter& out, const T& value) {
  out.commit(millrace::detail::encode<false>(
      out.reserve(encoded_size<Measure::quick_upper_bound, false>(value)), value));
}

void put_index(StringWriter& out, std::size_t index, std::size_t count) {
  count <= 256 ? put(out, static_cast<std::uint8_t>(index))
               : put(out, static_cast<std::uint32_t>(index));
}

void write_other(Reader& in, const Node& type, StringWriter& out);

[[gnu::always_inline]] inline void write_ascending(Reader& in, const Node& declared,
                                                   StringWriter& out) {
  const Node* type = &declared;
  if (type->type == Type::union_of) {
    const std::size_t branch = in.read_index(type->children.size());
    put_index(out, branch, type->children.size());
    type = type->children[branch];
  }
  if (type->type == Type::string || type->type == Type::bytes) {
    put(out, in.read_bytes());
  } else if (type->type == Type::int32) {
    put(out, in.read_int());
  } else if (type->type != Type::null) {
    write_other(in, *type, out);
  }
}

[[gnu::always_inline]] inline void write_field(Reader& in, const Node& type, Order order,
                                               StringWriter& out) {
  if (order == Order::ignore) return skip_value(in, type);
  const std::size_t start = out.size();
  write_ascending(in, type, out);
  if (order == Order::descending) invert_padded(out.data() + start, out.data() + out.size());
}

void write_other(Reader& in, const Node& type, StringWriter& out) {
  switch (type.type) {
    case Type::boolean:
      return put(out, in.read_bool());
    case Type::int64:
      return put(out, in.read_long());
    case Type::float32:
      return put(out, in.read_raw<float>());
    case Type::float64:
      return put(out, in.read_raw<double>());
    case Type::fixed:
      return out.append(in.take(type.size));
    case Type::enumeration:
      return put_index(out, in.read_index(type.symbols.size()), type.symbols.size());
    case Type::array:
      in.enter();
      read_items(in, empty_parts_of_items(type), [&] {
        out.append(kPresent);
        write_ascending(in, *type.children.front(), out);
      });
      out.append(kTerminator);
      return in.leave();
    case Type::record:
      in.enter();
      for (const Field& field : type.fields) write_field(in, *field.type, field.order, out);
      return in.leave();
    default:
      throw Error(R"(an Avro map has no order; give its field "order": "ignore")");
  }
}

}  // namespace

void write_ordered(Reader& in, const Node& type, Order order, StringWriter& out) {
  write_field(in, type, order, out);
}

std::string_view ordered_bytes(const Datum& datum) {
  static thread_local StringWriter out;
  out.clear();
  Reader in(datum.bytes());
  write_ascending(in, datum.type(), out);
  return out.bytes();
}

bool has_exact_order(const Node& type) {
  return !any_within(type, [](const Node& node) {
    return std::ranges::count(node.fields, Order::ignore, &Field::order) > 0;
  });
}

const Node& shuffled_type(std::uint64_t id) {
  static thread_local std::array<const Node*, 64> recent{};
  const Node*& node = recent[id % recent.size()];
  if (node == nullptr || node->id != id) node = &pin_node(id);
  return *node;
}

std::uint64_t shuffled_id(const Node& type) { return shuffled_type(type.id).id; }

}  // namespace millrace::avro::detail
