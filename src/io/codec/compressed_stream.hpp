#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/units.hpp"
#include "io/input_stream.hpp"
#include "millrace/base/error.hpp"

namespace millrace::detail {

/// What the decoders share: a sliding window on the compressed file, and the wording of errors.
class CompressedStream : public InputStream {
 public:
  CompressedStream(FileRange range, std::string_view format)
      : range_(std::move(range)), format_(format), offset_(range_.start) {}

  [[nodiscard]] std::uint64_t progress() const override {
    return std::min(offset_, range_.end) - range_.start;
  }

 protected:
  /// The bytes from offset() on: at least `size` of them, unless the file ends first.
  std::string_view peek(std::size_t size) {
    if (window_.size() - skipped_ < size) {
      window_.erase(0, std::exchange(skipped_, 0));
      const std::size_t kept = window_.size();
      const std::uint64_t left = range_.file_size - std::min(offset_ + kept, range_.file_size);
      window_.resize(kept + std::min<std::uint64_t>(std::max(size - kept, kReadSize), left));
      range_.file->read(offset_ + kept, std::span(window_).subspan(kept));
    }
    return std::string_view(window_).substr(skipped_);
  }

  /// Passes bytes that peek() has shown.
  void skip(std::size_t size) {
    skipped_ += size;
    offset_ += size;
  }

  /// Undoes the skipping of some bytes.
  void back_up(std::size_t size) {
    if (size > skipped_) window_.clear();
    skipped_ -= std::min(size, skipped_);
    offset_ -= size;
  }

  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] const FileRange& range() const { return range_; }

  [[noreturn]] void damaged(std::string_view cause) const {
    throw IoError(
        fmt::format("{}: bad {} data near offset {}: {}", range_.name, format_, offset_, cause));
  }
  [[noreturn]] void cut_short() const { damaged("the file is cut short"); }

 private:
  static constexpr std::size_t kReadSize = 128 * kKiB;

  FileRange range_;
  std::string_view format_;
  std::uint64_t offset_;
  std::string window_;
  std::size_t skipped_ = 0;
};

}  // namespace millrace::detail
