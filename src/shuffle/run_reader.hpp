#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "shuffle/context.hpp"
#include "shuffle/run.hpp"
#include "shuffle/sorted_data.hpp"

namespace millrace::detail {

/// An open run and its index. Thread-safe.
class RunFile {
 public:
  RunFile(const ShuffleContext& context, Run run);

  [[nodiscard]] const Run& run() const { return run_; }
  [[nodiscard]] Records index() const { return index_; }

  /// The offset of a block before which no key lies at or after `boundary`.
  [[nodiscard]] std::uint64_t offset_before(const Boundary& boundary) const;

  [[nodiscard]] BlockHeader read_header(std::uint64_t offset) const;
  /// Reads, checks and decompresses the block at `offset`. Returns the header that follows it.
  BlockHeader read_block(std::uint64_t offset, const BlockHeader& header, const Buffer& into,
                         Buffer& scratch) const;

 private:
  void verify(bool sound, std::uint64_t offset) const;

  const ShuffleContext& context_;
  Run run_;
  std::unique_ptr<ReadableFile> file_;
  Buffer index_block_;
  std::vector<const char*> index_;
};

/// Walks through the records of a run that lie between two boundaries, a block at a time.
class RunCursor {
 public:
  /// `scratch` may be shared with the thread's other cursors.
  RunCursor(const ShuffleContext& context, const RunFile& file, Buffer& scratch);

  /// The boundaries must outlast the walk.
  void seek(const Boundary& from, const Boundary& to);

  /// Loads the next block if this one is used up. False if there are no more records.
  bool refill();

  /// These need a refill() that returned true.
  [[nodiscard]] std::string_view last_key() const { return RecordView(last_).key(); }
  void take_while(auto key_is_wanted, std::vector<const char*>& into) {
    const char* at = next_;
    for (; at < end_; at = RecordView(at).end()) {
      if (!key_is_wanted(RecordView(at).key())) break;
      into.push_back(at);
    }
    next_ = at;
  }

 private:
  void load_block();
  void trim_block();

  const KeyOrder& order_;
  const RunFile& file_;
  Buffer& scratch_;
  Buffer block_;

  const Boundary* from_ = nullptr;  // Null once passed.
  const Boundary* to_ = nullptr;
  std::uint64_t offset_ = 0;  // Of the next block,
  BlockHeader header_{};      // which has this header.

  const char* next_ = nullptr;
  const char* last_ = nullptr;
  const char* end_ = nullptr;
};

}  // namespace millrace::detail
