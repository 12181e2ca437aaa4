#pragma once

#include <memory>
#include <span>
#include <vector>

#include "shuffle/run_reader.hpp"
#include "shuffle/sorted_data.hpp"

namespace millrace::detail {

/// Merges runs as they are read. Their indexes are the sample that divides them into ranges.
class MergedRuns final : public SortedData {
 public:
  /// `runs` are in input order. With `divide` false there is one range for all the partitions.
  MergedRuns(const ShuffleContext& context, std::span<const Run> runs, Partitions partitions,
             bool divide);

  [[nodiscard]] std::unique_ptr<RangeReader> make_reader() const override;
  [[nodiscard]] std::size_t max_readers() const override { return max_readers_; }

  /// What one reader needs for one run.
  static std::size_t memory_to_read(const Run& run);

 private:
  class Reader;

  void divide_into_ranges(Partitions partitions);

  const ShuffleContext& context_;
  std::vector<RunFile> files_;
  std::size_t max_readers_ = 1;
};

}  // namespace millrace::detail
