#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "millrace/config/settings.hpp"
#include "millrace/job/source.hpp"

namespace millrace::detail {

/// Cuts whole lines apart, many at a call. They end at LF, CRLF or CR, or at the delimiter that the
/// settings give.
class LineScanner {
 public:
  struct Line {
    const char* begin;
    const char* end;  ///< Before the terminator.
  };

  explicit LineScanner(const Settings& settings);

  /// Calls visit(line, offset) for each line.
  void for_each(const Chunk& chunk, auto visit) {
    const char* const start = chunk.bytes.data();
    const char* const after_mark = chunk.follows_mark ? start : nullptr;
    for (std::string_view rest = chunk.bytes; !rest.empty();) {
      for (const Line line : next(rest)) {
        const std::uint64_t offset = chunk.offset + static_cast<std::size_t>(line.begin - start);
        visit(std::string_view(line.begin, line.end), line.begin == after_mark ? 0 : offset);
      }
    }
  }

  /// How many lines the settings' length limit has left out since the last call.
  std::int64_t take_skipped() { return std::exchange(skipped_, 0); }

 private:
  static constexpr std::size_t kBatch = 256;

  /// Takes lines from the front of `text`.
  std::span<const Line> next(std::string_view& text);
  std::size_t scan_delimited(std::string_view& text);
  std::size_t drop_long_lines(std::size_t count, const char* end);

  std::string delimiter_;
  std::uint64_t max_length_;
  std::int64_t skipped_ = 0;
  std::array<Line, kBatch + 65> lines_{};
};

}  // namespace millrace::detail
