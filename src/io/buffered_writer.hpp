#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "base/units.hpp"
#include "millrace/base/byte_writer.hpp"
#include "millrace/base/error.hpp"
#include "millrace/io/file_system.hpp"

namespace millrace::detail {

/// Writes to a file in large pieces.
class BufferedWriter final : public ByteWriter {
 public:
  explicit BufferedWriter(std::unique_ptr<WritableFile> file) : file_(std::move(file)) {
    set_room(buffer_.data(), 0);
  }

  /// Once a write has failed, every later one does: nothing may follow a gap.
  void flush() {
    if (std::exchange(failed_, true)) throw IoError("an earlier write to the file has failed");
    file_->append({buffer_.data(), cursor()});
    commit(buffer_.data());
    failed_ = false;
  }

  [[nodiscard]] bool has_failed() const { return failed_; }

  void close() {
    flush();
    file_->close();
  }

 private:
  void make_room(std::size_t size) override {
    flush();
    buffer_.resize(std::max(size, 256 * kKiB) + kPadding);
    set_room(buffer_.data(), buffer_.size() - kPadding);
  }

  std::unique_ptr<WritableFile> file_;
  std::string buffer_;
  bool failed_ = false;
};

}  // namespace millrace::detail
