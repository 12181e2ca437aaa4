#pragma once

#include <list>
#include <memory>
#include <string_view>

#include "base/memory_plan.hpp"
#include "millrace/base/buffer.hpp"

namespace millrace::detail {

/// Whole records of map output, in the order they were emitted. A segment that is larger than a
/// slab is a single record.
struct Segment {
  std::shared_ptr<const Buffer> slab;
  std::string_view bytes;
  bool starts_with_sample = false;
};

using Segments = std::list<Segment>;

/// The mean number of bytes between two sampled records.
inline std::size_t sample_spacing(const MemoryPlan& plan) { return plan.bucket / 8; }

}  // namespace millrace::detail
