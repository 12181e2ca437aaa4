#pragma once

#include <compare>
#include <cstddef>

namespace millrace::detail {

/// A place in the order that one thread working alone would follow. Threads work anywhere and label
/// each result with the half-open interval it covers; putting the intervals back in order is what
/// gives a job one answer.
struct Position {
  std::size_t piece = 0;  ///< A piece of the input, or a range of the sorted keys.
  std::size_t chunk = 0;  ///< One read within the piece.
  std::size_t step = 0;   ///< One buffer of the chunk's output.

  [[nodiscard]] Position next_step() const { return {piece, chunk, step + 1}; }
  [[nodiscard]] Position next_chunk() const { return {piece, chunk + 1, 0}; }
  [[nodiscard]] Position next_piece() const { return {piece + 1, 0, 0}; }

  auto operator<=>(const Position&) const = default;
};

}  // namespace millrace::detail
