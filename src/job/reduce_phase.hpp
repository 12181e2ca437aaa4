#pragma once

#include "io/location.hpp"
#include "job/execution.hpp"
#include "shuffle/sorted_data.hpp"

namespace millrace::detail {

/// Reduces each partition of `data` into a part file in `folder`, on all workers.
void reduce_to_files(Execution& execution, const SortedData& data, const Location& folder);

}  // namespace millrace::detail
