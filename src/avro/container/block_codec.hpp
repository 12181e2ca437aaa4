#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "millrace/base/buffer.hpp"
#include "millrace/base/string_writer.hpp"

namespace millrace::avro::detail {

using namespace millrace::detail;

/// A block's bytes as they are decompressed, which may not pass a limit.
class BlockBuffer {
 public:
  BlockBuffer(Buffer& buffer, BufferSource& buffers, std::size_t limit)
      : buffer_(buffer), buffers_(buffers), limit_(limit) {}

  [[nodiscard]] char* data() const { return buffer_.data(); }
  [[nodiscard]] std::size_t capacity() const { return std::min(buffer_.capacity(), limit_); }

  /// These throw BadData at the limit.
  void reserve(std::size_t size, std::size_t kept = 0);
  void enlarge(std::size_t kept);

 private:
  Buffer& buffer_;
  BufferSource& buffers_;
  std::size_t limit_;
};

/// One of the codecs of a container file. Belongs to one thread.
class BlockCodec {
 public:
  /// Throws Error for an unknown name or level. Without a level, it has Java's default.
  static std::unique_ptr<BlockCodec> make(std::string_view name, std::optional<int> level = {});

  virtual ~BlockCodec() = default;
  /// The result is `raw` itself, or lies in `scratch`.
  virtual std::string_view compress(std::string_view raw, StringWriter& scratch) = 0;
  /// Returns the size. Throws BadData.
  virtual std::size_t decompress(std::string_view stored, BlockBuffer& into) = 0;
};

std::string block_too_large(std::size_t limit);

}  // namespace millrace::avro::detail
