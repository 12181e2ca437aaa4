#pragma once

#include <hwy/contrib/sort/vqsort.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "millrace/shuffle/key_order.hpp"
#include "millrace/shuffle/record.hpp"

namespace millrace::detail {

/// The engine's one sorter. It is stable, and meant for as many records as fit in the cache.
///
/// Each record becomes one 64-bit entry: the first key bits in which the records differ, above the
/// record's index. The entries are sorted as numbers, and each group that ties is sorted again on
/// the bits that follow.
class RecordSorter {
 public:
  /// Scratch memory for each record, its address in the input included.
  static constexpr std::size_t kBytesPerRecord = 32;

  explicit RecordSorter(const KeyOrder& order) : order_(order) {}

  /// The result lasts until the next call.
  Records sort(Records records);

 private:
  /// Entries whose keys agree on their first `depth` bytes, if short keys are filled with zeros.
  struct Group {
    std::size_t begin;
    std::size_t end;
    std::size_t depth;
  };

  void sort_group(Group group);
  void sort_entries(std::span<std::uint64_t> entries);
  void queue_ties(const Group& group);
  [[nodiscard]] std::string_view key_of(std::uint64_t entry) const {
    return RecordView(records_[entry & index_mask_]).key();
  }

  const KeyOrder& order_;
  hwy::Sorter number_sorter_;
  Records records_;
  std::uint64_t index_mask_ = 0;
  std::vector<std::uint64_t> entries_;
  std::vector<std::uint64_t> words_;
  std::vector<Group> unsorted_;
  std::vector<const char*> sorted_;
};

}  // namespace millrace::detail
