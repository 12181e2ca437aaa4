#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>

#include "shuffle/context.hpp"
#include "shuffle/sorted_data.hpp"

namespace millrace::detail {

/// The ranges from `first` up to `end`.
struct RangeSpan {
  std::size_t first;
  std::size_t end;
  std::atomic<std::uint64_t>& done;  ///< Goes up by one as each is passed.
};

/// Calls consume() on this thread with all the ranges as one stream, which it must read to the end.
/// With more than one thread, that many others sort the ranges ahead of it.
void read_ranges(const ShuffleContext& context, const SortedData& data, RangeSpan ranges,
                 std::size_t threads, const std::function<void(SortedStream&)>& consume);

/// How much may be made for later ranges while an earlier one is unfinished.
inline std::size_t max_bytes_ahead(const MemoryPlan& plan, const SortedData& data) {
  return std::min(plan.workers * ((4 * plan.output) + (2 * data.range_bytes())), plan.pool / 2);
}

}  // namespace millrace::detail
