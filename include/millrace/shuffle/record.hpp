#pragma once

// A record in the shuffle is its key's size, its value's size, the key and the value. The sizes are
// a byte each, or else kLongHeader and four bytes each. The key starts with its partition.

#include <cstdint>
#include <span>
#include <string_view>

#include "millrace/base/bytes.hpp"

namespace millrace::detail {

inline constexpr std::size_t kLongHeader = 255;
inline constexpr std::size_t kShortHeaderSize = 2;
inline constexpr std::size_t kLongHeaderSize = 9;

inline void write_short_header(char* record, std::size_t key_size, std::size_t value_size) {
  store(record, static_cast<std::uint16_t>(key_size | (value_size << 8)));
}

inline void write_long_header(char* record, std::size_t key_size, std::size_t value_size) {
  store(record, static_cast<std::uint8_t>(kLongHeader));
  store(record + 1, static_cast<std::uint32_t>(key_size));
  store(record + 5, static_cast<std::uint32_t>(value_size));
}

/// The parts of the record that starts at an address, always in a padded buffer.
class RecordView {
 public:
  explicit RecordView(const char* record)
      : start_(record),
        key_(record + kShortHeaderSize, load<std::uint8_t>(record)),
        value_size_(load<std::uint8_t>(record + 1)) {
    if (key_.size() == kLongHeader) [[unlikely]] {
      key_ = {record + kLongHeaderSize, load<std::uint32_t>(record + 1)};
      value_size_ = load<std::uint32_t>(record + 5);
    }
  }

  [[nodiscard]] std::string_view key() const { return key_; }
  [[nodiscard]] std::string_view value() const { return {key_.data() + key_.size(), value_size_}; }
  [[nodiscard]] const char* end() const { return key_.data() + key_.size() + value_size_; }
  [[nodiscard]] std::string_view bytes() const { return {start_, end()}; }

 private:
  const char* start_;
  std::string_view key_;
  std::size_t value_size_;
};

/// The addresses of some records.
using Records = std::span<const char* const>;

/// Records in key order, and for equal keys in input order.
class SortedStream {
 public:
  virtual ~SortedStream() = default;
  /// The next records, which last until the next call. Empty only at the end.
  virtual Records next_batch() = 0;
};

}  // namespace millrace::detail
