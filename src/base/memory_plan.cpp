#include "base/memory_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/units.hpp"
#include "millrace/base/bytes.hpp"

namespace millrace::detail {
namespace {

// With less, a worker's runs are so short that merging them costs more than the thread gains.
constexpr std::size_t kLeastPerWorker = 24 * kMiB;
// Code and libraries; and each worker's stack, codec state and sort scratch.
constexpr std::size_t kProgramBytes = 6 * kMiB;
constexpr std::size_t kWorkerBytes = 5 * kMiB;
// A bucket takes a slice from every slab; shorter slices would be all cache misses.
constexpr std::size_t kLeastSlice = 512;

std::size_t power_of_two(std::size_t size, std::size_t least, std::size_t most) {
  return std::clamp(std::bit_floor(size), least, most);
}

}  // namespace

MemoryPlan::MemoryPlan(std::size_t budget_bytes, std::size_t threads, std::size_t partitions)
    : budget(budget_bytes),
      workers(std::min(threads, std::max<std::size_t>(2, budget / kLeastPerWorker))) {
  const std::size_t fixed = std::min(kProgramBytes + (workers * kWorkerBytes), budget / 2);
  const std::size_t growing = (budget / 16) + (workers * (budget / 512));
  const std::size_t rest = budget - fixed - std::min(growing, budget / 4);

  // A huge page each; buffers ask for a little less, to leave room for their padding.
  const std::size_t slab_footprint = power_of_two(rest / workers / 32, 16 * kKiB, 2 * kMiB);
  slab = slab_footprint - kPadding;
  max_buckets = slab_footprint / kLeastSlice;
  // Each slab gets a table of four bytes for each bucket, and every partition has a bucket.
  pool = rest / (slab_footprint + (4 * (max_buckets + partitions))) * slab_footprint;
  share = pool / workers;

  // These stay in the L2 cache while they are worked on.
  chunk = std::min(slab_footprint, 256 * kKiB);
  bucket = std::min(slab_footprint, 256 * kKiB);
  block = power_of_two(share / 512, 4 * kKiB, 64 * kKiB);
  output = std::min(slab_footprint, kMiB) - kPadding;

  table = share / 2;
  headroom = workers * 4 * slab_footprint;
  large = std::max(share / 8, 4 * chunk);
  max_record = std::min(budget / 4, kGiB);
}

std::string MemoryPlan::record_too_large() const {
  if (max_record == kGiB) return "a record is larger than 1 GiB, the limit at any millrace.memory";
  return fmt::format(
      "a record is larger than {} bytes, a quarter of the memory budget; raise millrace.memory",
      max_record);
}

}  // namespace millrace::detail
