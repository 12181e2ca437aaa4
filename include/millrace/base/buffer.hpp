#pragma once

#include <cstddef>
#include <memory>

#include "millrace/base/bytes.hpp"

namespace millrace::detail {

class MemoryPool;

/// Memory that counts against the job's budget until it is destroyed. Its contents start out
/// arbitrary, and kPadding bytes follow its capacity.
class Buffer {
 public:
  Buffer() = default;
  Buffer(MemoryPool& pool, char* data, std::size_t footprint)
      : data_(data, Return{&pool, footprint}) {}

  [[nodiscard]] char* data() const { return data_.get(); }
  [[nodiscard]] std::size_t footprint() const { return data_ ? data_.get_deleter().footprint : 0; }
  [[nodiscard]] std::size_t capacity() const { return data_ ? footprint() - kPadding : 0; }

 private:
  struct Return {
    MemoryPool* pool;
    std::size_t footprint;
    void operator()(char* data) const noexcept;
  };

  std::unique_ptr<char, Return> data_{nullptr, Return{nullptr, 0}};
};

/// Where buffers come from. Taking one may first spill other data or wait for other threads.
class BufferSource {
 public:
  virtual ~BufferSource() = default;
  virtual Buffer take(std::size_t capacity) = 0;
};

/// Replaces `buffer` by one of at least `capacity` that begins with the same `kept` bytes.
void grow(Buffer& buffer, std::size_t kept, std::size_t capacity, BufferSource& source);

}  // namespace millrace::detail
