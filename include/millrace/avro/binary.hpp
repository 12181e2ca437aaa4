#pragma once

// Avro's binary encoding: the one decoder beneath generic records, structs and generated classes.

#include <bit>
#include <cstdint>
#include <string_view>
#include <utility>

#include "millrace/avro/schema.hpp"
#include "millrace/base/byte_writer.hpp"

namespace millrace::avro {

/// Encoded data is malformed, passes a limit, or cannot be resolved.
class BadData : public Error {
 public:
  using Error::Error;
};

namespace detail {

inline constexpr int kMaxDepth = 1000;
/// For each block or datum. Nothing else bounds how many such values a few bytes can claim.
inline constexpr std::uint64_t kMaxEmptyValues = 1 << 24;

[[noreturn]] void throw_bad_data(const char* cause);

/// Reads from bytes that are not trusted. Every call checks its bounds and throws BadData.
class Reader {
 public:
  Reader() = default;
  explicit Reader(std::string_view bytes) : at_(bytes.data()), end_(at_ + bytes.size()) {}

  [[nodiscard]] const char* position() const { return at_; }
  [[nodiscard]] std::size_t remaining() const { return static_cast<std::size_t>(end_ - at_); }
  /// Only to a position() that this reader has had.
  void move_to(const char* position) { at_ = position; }

  [[gnu::always_inline]] std::string_view take(std::size_t size) {
    if (size > remaining()) throw_bad_data("a value reaches past the end of the data");
    return {std::exchange(at_, at_ + size), size};
  }

  template <class T>
  [[gnu::always_inline]] T read_raw() {
    return load<T>(take(sizeof(T)).data());
  }

  [[gnu::always_inline]] bool read_bool() {
    const auto byte = read_raw<std::uint8_t>();
    if (byte > 1) throw_bad_data("a boolean is neither 0 nor 1");
    return byte == 1;
  }

  /// Does not branch on the number's length, which in real data would mispredict.
  [[gnu::always_inline]] std::int64_t read_long() {
    constexpr std::uint64_t kHighBits = 0x8080808080808080;
    if (remaining() >= 8) [[likely]] {
      auto word = load<std::uint64_t>(at_);
      if (const std::uint64_t stops = ~word & kHighBits; stops != 0) [[likely]] {
        at_ += (static_cast<unsigned>(std::countr_zero(stops)) / 8) + 1;
        word &= (stops ^ (stops - 1)) & ~kHighBits;
        word = (word & 0x007f007f007f007f) | ((word & 0x7f007f007f007f00) >> 1);
        word = (word & 0x00003fff00003fff) | ((word & 0x3fff00003fff0000) >> 2);
        return from_zigzag((word & 0x0fffffff) | ((word >> 32) << 28));
      }
    }
    return read_long_slowly();
  }

  [[gnu::always_inline]] std::int32_t read_int() {
    const std::int64_t number = read_long();
    if (static_cast<std::int32_t>(number) != number) throw_bad_data("an int is beyond 32 bits");
    return static_cast<std::int32_t>(number);
  }

  /// A length or index, which is most often one byte.
  [[gnu::always_inline]] std::size_t read_size() {
    if (at_ != end_ && (*at_ & 0x81) == 0) [[likely]] {
      return static_cast<std::size_t>(*at_++) >> 1;
    }
    const std::int64_t size = read_long_slowly();
    if (size < 0) throw_bad_data("a length or index is negative");
    return static_cast<std::size_t>(size);
  }

  /// A union's branch or an enum's symbol.
  [[gnu::always_inline]] std::size_t read_index(std::size_t count) {
    const std::size_t index = read_size();
    if (index >= count) throw_bad_data("a union or enum index is out of range");
    return index;
  }

  [[gnu::always_inline]] std::string_view read_bytes() { return take(read_size()); }

  /// The number of items that the next block of an array or map claims; 0 ends it.
  [[gnu::always_inline]] std::size_t read_any_count() {
    const std::int64_t count = read_long();
    if (count < 0) read_size();
    return count < 0 ? -static_cast<std::size_t>(count) : static_cast<std::size_t>(count);
  }

  /// `empty_parts` is that of the items' type.
  std::size_t read_count(std::uint32_t empty_parts) {
    return check_count(read_any_count(), empty_parts);
  }

  /// Refuses more items than there can be.
  [[gnu::always_inline]] std::size_t check_count(std::size_t count, std::uint32_t empty_parts) {
    if (empty_parts > 0) {
      spend_empty_values(count, empty_parts);
    } else if (count > remaining()) {
      throw_bad_data("a count of items is larger than the data");
    }
    return count;
  }

  /// Brackets each record that may lie within itself.
  void enter() {
    if (++depth_ > kMaxDepth) throw_bad_data("the data nests deeper than the limit of 1000");
  }
  void leave() { --depth_; }

 private:
  static std::int64_t from_zigzag(std::uint64_t bits) {
    return static_cast<std::int64_t>((bits >> 1) ^ -(bits & 1));
  }

  std::int64_t read_long_slowly();
  void spend_empty_values(std::size_t count, std::uint32_t empty_parts);

  const char* at_ = nullptr;
  const char* end_ = nullptr;
  int depth_ = 0;
  std::uint32_t empty_values_ = 0;
};

/// Passes a value. Blocks that state their size are jumped over.
void skip_value(Reader& in, const Node& type);

/// Passes a value, checking all of it, and returns its bytes.
std::string_view take_value(Reader& in, const Node& type);

/// Throws BadData unless all has been read.
void require_end(const Reader& in);

inline void write_long(ByteWriter& out, std::int64_t number) {
  char* to = out.reserve(10);
  std::uint64_t bits =
      (static_cast<std::uint64_t>(number) << 1) ^ static_cast<std::uint64_t>(number >> 63);
  for (; bits >= 0x80; bits >>= 7) *to++ = static_cast<char>(bits | 0x80);
  *to = static_cast<char>(bits);
  out.commit(to + 1);
}

inline void write_size(ByteWriter& out, std::size_t size) {
  write_long(out, static_cast<std::int64_t>(size));
}

template <class T>
void write_raw(ByteWriter& out, T value) {
  char* to = out.reserve(sizeof value);
  store(to, value);
  out.commit(to + sizeof value);
}

inline void write_bytes(ByteWriter& out, std::string_view bytes) {
  write_size(out, bytes.size());
  out.append(bytes);
}

void require_utf8(std::string_view text);

/// Throws Error unless the text is UTF-8, as other readers would.
inline void write_string(ByteWriter& out, std::string_view text) {
  const auto beyond_ascii = [](Lanes lanes) { return lanes.between(0x80, 0xff); };
  if (text.size() > 64 || match_bytes(text, beyond_ascii) != 0) require_utf8(text);
  write_bytes(out, text);
}

/// Writes an array or map as one block.
void write_items(ByteWriter& out, const auto& items, auto write_item) {
  if (items.size() > 0) write_size(out, items.size());
  for (const auto& item : items) write_item(item);
  out.append('\0');
}

/// Calls read_item() for each item of an array or map.
[[gnu::always_inline]] inline void read_items(Reader& in, std::uint32_t empty_parts,
                                              auto read_item) {
  for (std::size_t count = in.read_count(empty_parts); count > 0;
       count = in.read_count(empty_parts)) {
    for (; count > 0; --count) read_item();
  }
}

/// For read_count(): a map's entries always have a key.
inline std::uint32_t empty_parts_of_items(const Node& container) {
  return container.type == Type::array ? container.children.front()->empty_parts : 0;
}

}  // namespace detail
}  // namespace millrace::avro
