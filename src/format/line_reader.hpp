#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "format/terminator.hpp"
#include "io/input_stream.hpp"
#include "millrace/job/source.hpp"

namespace millrace::detail {

/// Reads a split's lines in chunks. As in Hadoop, a line belongs to the split that holds the
/// terminator before it, so a reader skips through its first terminator and reads on past its end.
class LineReader final : public ChunkReader {
 public:
  /// Names the place of a line, from its offset or, for the split's first line, from 0.
  using Locate = std::function<std::string(std::uint64_t)>;

  LineReader(std::unique_ptr<InputStream> stream, Split split, Terminator terminator,
             ReadLimits limits, Locate locate);

  std::optional<Chunk> next(Buffer& buffer, BufferSource& buffers) override;
  [[nodiscard]] std::uint64_t progress() const override { return stream_->progress(); }

 private:
  /// The stream's bytes from position_ on, as far as they have been read.
  struct Text {
    Buffer& buffer;
    BufferSource& buffers;
    std::size_t size = 0;

    [[nodiscard]] std::string_view view() const { return {buffer.data(), size}; }
  };

  void read_more(Text& text);
  void drop(Text& text, std::size_t size);
  void skip_byte_order_mark(Text& text);
  void skip_first_line(Text& text);
  std::size_t find_chunk_end(Text& text, bool first);
  /// Lines that start at or after this position in the stream belong to later splits.
  [[nodiscard]] std::uint64_t start_limit() const;

  std::unique_ptr<InputStream> stream_;
  Split split_;
  Terminator terminator_;
  ReadLimits limits_;
  Locate locate_;

  std::uint64_t position_ = 0;
  std::string carried_;  // What was read beyond the last chunk.
  bool started_ = false;
  bool stream_ended_ = false;
};

}  // namespace millrace::detail
