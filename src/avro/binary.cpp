#include "millrace/avro/binary.hpp"

#include <fmt/core.h>

#include "avro/json/json_text.hpp"
#include "millrace/record/parse.hpp"

namespace millrace::avro::detail {
namespace {

template <bool Jump>
void pass_composite(Reader& in, const Node& type);

// Inlined into each caller, so that every field and item has a branch of its own to predict.
template <bool Jump>
[[gnu::always_inline]] inline void pass(Reader& in, const Node& declared) {
  const Node* type = &declared;
  if (type->type == Type::union_of) type = type->children[in.read_index(type->children.size())];
  if (type->type == Type::string || type->type == Type::bytes) {
    in.read_bytes();
  } else if (type->type == Type::int32) {
    in.read_int();
  } else if (type->type == Type::int64) {
    in.read_long();
  } else if (type->type != Type::null) {
    pass_composite<Jump>(in, *type);
  }
}

template <bool Jump>
void pass_items(Reader& in, const Node& type) {
  for (;;) {
    if constexpr (Jump) {
      const char* start = in.position();
      if (in.read_long() < 0) {
        in.read_bytes();
        continue;
      }
      in.move_to(start);
    }
    const std::uint32_t empty_parts = empty_parts_of_items(type);
    std::size_t count = in.read_count(empty_parts);
    if (count == 0) return;
    for (; count > 0 && empty_parts == 0; --count) {
      if (type.type == Type::map) in.read_bytes();
      pass<Jump>(in, *type.children.front());
    }
  }
}

template <bool Jump>
void pass_composite(Reader& in, const Node& type) {
  switch (type.type) {
    case Type::record:
      in.enter();
      for (const Node* field : type.children) pass<Jump>(in, *field);
      return in.leave();
    case Type::array:
    case Type::map:
      in.enter();
      pass_items<Jump>(in, type);
      return in.leave();
    case Type::boolean:
      in.read_bool();
      return;
    case Type::enumeration:
      in.read_index(type.symbols.size());
      return;
    case Type::fixed:
      in.take(type.size);
      return;
    default:
      in.take(type.type == Type::float32 ? sizeof(float) : sizeof(double));
  }
}

}  // namespace

void throw_bad_data(const char* cause) { throw BadData(cause); }

std::int64_t Reader::read_long_slowly() {
  std::uint64_t bits = 0;
  for (unsigned shift = 0;; shift += 7) {
    const auto byte = read_raw<std::uint8_t>();
    if (shift == 63 && byte > 1) throw_bad_data("a number is beyond 64 bits");
    bits |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return from_zigzag(bits);
  }
}

void Reader::spend_empty_values(std::size_t count, std::uint32_t empty_parts) {
  if (count > (kMaxEmptyValues - empty_values_) / empty_parts) {
    throw_bad_data("the data claims more than the limit of 16,777,216 values that take no bytes");
  }
  empty_values_ += static_cast<std::uint32_t>(count) * empty_parts;
}

void skip_value(Reader& in, const Node& type) { pass<true>(in, type); }

std::string_view take_value(Reader& in, const Node& type) {
  const char* start = in.position();
  if (type.type == Type::record) {  // Nearly every value of a file is one; this saves it a call.
    for (const Node* field : type.children) pass<false>(in, *field);
  } else {
    pass<false>(in, type);
  }
  return {start, in.position()};
}

void require_end(const Reader& in) {
  if (in.remaining() > 0) {
    throw BadData(fmt::format("{} bytes are left over after the last value", in.remaining()));
  }
}

void require_utf8(std::string_view text) {
  if (!is_utf8(text)) {
    throw Error(
        fmt::format("an Avro string must be UTF-8, which {} is not; use bytes", in_quotes(text)));
  }
}

}  // namespace millrace::avro::detail
