#include "format/line_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/strings.hpp"
#include "base/units.hpp"
#include "io/location.hpp"
#include "millrace/base/error.hpp"

namespace millrace::detail {
namespace {

constexpr std::size_t kNone = Terminator::kNone;
// How far past its end a split reads at first, in the hope that its last line ends there.
constexpr std::size_t kLookAhead = kKiB;

}  // namespace

LineReader::LineReader(std::unique_ptr<InputStream> stream, Split split, Terminator terminator,
                       ReadLimits limits, Locate locate)
    : stream_(std::move(stream)),
      split_(std::move(split)),
      terminator_(std::move(terminator)),
      limits_(std::move(limits)),
      locate_(std::move(locate)) {}

std::optional<Chunk> LineReader::next(Buffer& buffer, BufferSource& buffers) {
  const bool first = !std::exchange(started_, true);
  if (!first && position_ >= start_limit()) return std::nullopt;
  const std::size_t room = carried_.size() + limits_.chunk_size;
  if (buffer.capacity() < room) grow(buffer, 0, room, buffers);
  Text text{buffer, buffers, carried_.copy(buffer.data(), carried_.size())};

  if (first && split_.start == 0) {
    skip_byte_order_mark(text);
  } else if (first && !split_.aligned) {
    skip_first_line(text);
    if (position_ >= start_limit()) return std::nullopt;
  }
  const std::size_t end = find_chunk_end(text, first);
  if (end == 0) return std::nullopt;
  const Chunk chunk{text.view().substr(0, end), split_.start + position_,
                    first && split_.start == 0 && position_ > 0};
  carried_ = text.view().substr(end);
  position_ += end;
  return chunk;
}

std::uint64_t LineReader::start_limit() const {
  return stream_->range_size() + (split_.aligned ? 0 : terminator_.size());
}

void LineReader::read_more(Text& text) {
  if (text.size == text.buffer.capacity()) {
    grow(text.buffer, text.size,
         std::min(2 * text.size, limits_.max_record + limits_.chunk_size) + kLookAhead,
         text.buffers);
  }
  const std::uint64_t read = position_ + text.size;
  const std::uint64_t limit = start_limit();
  // Past the limit, each read doubles what has been read beyond it.
  const std::uint64_t useful = kLookAhead + (read < limit ? limit - read : read - limit);
  const std::size_t size =
      std::min({useful, limits_.chunk_size, text.buffer.capacity() - text.size});
  const std::size_t got = stream_->read({text.buffer.data() + text.size, size});
  text.size += got;
  stream_ended_ = got == 0;
}

void LineReader::drop(Text& text, std::size_t size) {
  std::memmove(text.buffer.data(), text.buffer.data() + size, text.size -= size);
  position_ += size;
}

void LineReader::skip_byte_order_mark(Text& text) {
  while (text.size < kEncodingSample && !stream_ended_) read_more(text);
  if (is_utf16(text.view())) {
    throw IoError(fmt::format("{}: {}", Location::display(split_.uri), kUtf16Refusal));
  }
  if (text.view().starts_with(kByteOrderMark)) drop(text, kByteOrderMark.size());
}

void LineReader::skip_first_line(Text& text) {
  while (position_ < start_limit() && !stream_ended_) {
    read_more(text);
    if (const std::size_t end = terminator_.first_end(text.view(), 0); end != kNone) {
      drop(text, end);
      return;
    }
    drop(text, text.size - (stream_ended_ ? 0 : std::min(text.size, terminator_.size())));
  }
}

std::size_t LineReader::find_chunk_end(Text& text, bool first) {
  for (std::size_t searched = 0;;) {
    if (!stream_ended_) read_more(text);
    const std::size_t first_end = terminator_.first_end(text.view(), searched);
    // Only a chunk's first line can be longer than one read.
    if (std::min(first_end, text.size) > limits_.max_record + terminator_.size() + 1) {
      throw IoError(
          fmt::format("{}: {}", locate_(first ? 0 : split_.start + position_), limits_.too_large));
    }
    if (first_end != kNone) {
      // The split's last line ends with the first terminator that reaches the limit.
      const std::uint64_t owned =
          start_limit() - std::min(start_limit(), position_ + terminator_.size());
      if (owned < text.size) {
        const std::size_t end = terminator_.first_end(text.view(), std::max(owned, searched));
        if (end != kNone) return end;
      }
      return stream_ended_ ? text.size : terminator_.last_end(text.view(), searched);
    }
    if (stream_ended_) return text.size;
    searched = text.size - std::min(text.size, terminator_.size());
  }
}

}  // namespace millrace::detail
