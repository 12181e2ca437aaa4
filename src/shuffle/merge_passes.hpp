#pragma once

#include <memory>
#include <vector>

#include "shuffle/context.hpp"
#include "shuffle/run.hpp"
#include "shuffle/sorted_data.hpp"

namespace millrace::detail {

/// Opens the records of `partitions` in `runs`, which are in input order. If there are too many
/// runs to read at once, neighbours are first merged into longer ones. The runs are used up if
/// `partitions` are all there are.
std::unique_ptr<SortedData> merge_runs(const ShuffleContext& context, std::vector<Run> runs,
                                       Partitions partitions);

}  // namespace millrace::detail
