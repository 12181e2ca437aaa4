#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace millrace::detail {

/// Writes one compressed file from pieces that are compressed independently, on any thread.
class Compressor {
 public:
  struct Piece {
    std::size_t size = 0;
    std::uint64_t note = 0;  ///< What account() needs to know.
  };

  virtual ~Compressor() = default;

  /// The room that compress() needs.
  [[nodiscard]] virtual std::size_t bound(std::size_t raw_size) const = 0;
  /// Thread-safe.
  [[nodiscard]] virtual Piece compress(std::string_view raw, std::span<char> into) const = 0;

  [[nodiscard]] virtual std::string header() const { return {}; }
  /// Called for each piece, in the order of the file.
  virtual void account(std::uint64_t /*note*/) {}
  [[nodiscard]] virtual std::string trailer() const { return {}; }
};

}  // namespace millrace::detail
