#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "millrace/base/byte_writer.hpp"

namespace millrace::detail {

/// Collects bytes in memory that it keeps between uses.
class StringWriter final : public ByteWriter {
 public:
  StringWriter() { set_room(storage_.data(), 0); }
  StringWriter(const StringWriter&) = delete;
  StringWriter& operator=(const StringWriter&) = delete;

  /// Lasts until the next write.
  [[nodiscard]] std::string_view bytes() const { return {storage_.data(), size()}; }
  [[nodiscard]] std::string str() const { return std::string(bytes()); }
  [[nodiscard]] std::size_t size() const {
    return static_cast<std::size_t>(cursor() - storage_.data());
  }

  [[nodiscard]] char* data() { return storage_.data(); }
  void truncate(std::size_t size) { commit(storage_.data() + size); }
  void clear() { truncate(0); }

 private:
  void make_room(std::size_t wanted) override {
    const std::size_t used = size();
    const std::size_t capacity = std::max(2 * storage_.size(), used + wanted + kPadding);
    storage_.resize(capacity + kPadding);
    set_room(storage_.data() + used, capacity - used);
  }

  std::string storage_;
};

}  // namespace millrace::detail
