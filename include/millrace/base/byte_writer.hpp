#pragma once

#include <cstddef>
#include <string_view>

#include "millrace/base/bytes.hpp"

namespace millrace::detail {

/// The seam between a job's inlined code and the compiled engine: writing moves a pointer, and
/// only a full buffer costs a virtual call.
class ByteWriter {
 public:
  virtual ~ByteWriter() = default;

  /// Padded room for `size` bytes in one piece. Nothing counts as written until commit().
  char* reserve(std::size_t size) {
    if (size > room()) [[unlikely]] {
      make_room(size);
    }
    return cursor_;
  }
  void commit(char* end) { cursor_ = end; }

  void append(char byte) {
    char* at = reserve(1);
    *at = byte;
    commit(at + 1);
  }

  /// Writes bytes that may be divided between buffers.
  void append(std::string_view bytes) {
    if (bytes.size() < room()) [[likely]] {
      commit(copy_padded(cursor_, bytes));
    } else {
      append_in_pieces(bytes);
    }
  }

 protected:
  /// Must leave at least `size` bytes between the cursor and the limit.
  virtual void make_room(std::size_t size) = 0;

  [[nodiscard]] char* cursor() const { return cursor_; }
  [[nodiscard]] std::size_t room() const { return static_cast<std::size_t>(limit_ - cursor_); }
  void set_room(char* cursor, std::size_t size) {
    cursor_ = cursor;
    limit_ = cursor + size;
  }

 private:
  void append_in_pieces(std::string_view bytes);

  char* cursor_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace millrace::detail
