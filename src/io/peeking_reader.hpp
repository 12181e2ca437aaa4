#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "io/input_stream.hpp"

namespace millrace::detail {

/// A sliding window on a stream. It grows with the bytes that arrive, never with those asked for.
class PeekingReader {
 public:
  /// `offset` is that of the stream's first byte in its file.
  PeekingReader(std::unique_ptr<InputStream> stream, std::uint64_t offset)
      : stream_(std::move(stream)), offset_(offset) {}

  /// The bytes from offset() on: at least `size` of them, unless the stream ends first. They last
  /// until the next peek.
  std::string_view peek(std::size_t size) {
    if (end_ - start_ < size) fill(size);
    return {window_.data() + start_, end_ - start_};
  }

  /// Passes bytes that peek() has shown.
  void skip(std::size_t size) {
    start_ += size;
    offset_ += size;
  }

  /// Undoes the skipping of up to kBackUp bytes.
  void back_up(std::size_t size) {
    start_ -= size;
    offset_ -= size;
  }

  [[nodiscard]] std::uint64_t offset() const { return offset_; }

 private:
  static constexpr std::size_t kBackUp = 16;

  void fill(std::size_t size);

  std::unique_ptr<InputStream> stream_;
  std::uint64_t offset_;
  std::string window_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  bool ended_ = false;
};

}  // namespace millrace::detail
