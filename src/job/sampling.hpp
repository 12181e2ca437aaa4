#pragma once

#include <functional>
#include <string>
#include <vector>

#include "millrace/job/source.hpp"

namespace millrace::detail {

/// Calls visit(chunk) for small chunks from all over the input. Which ones depends on the input and
/// the settings alone. Of a file that cannot be split, only the start is seen.
void sample_chunks(const Input& input, const ReadLimits& job_limits,
                   const std::function<void(Chunk)>& visit);

/// The keys that divide a sample into partitions of about equal size.
std::vector<std::string> choose_split_points(std::vector<std::string> sample,
                                             std::size_t partitions);

}  // namespace millrace::detail
