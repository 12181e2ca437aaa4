#pragma once

#include <cstddef>
#include <string>

namespace millrace::detail {

/// How a memory budget is divided. All sizes are in bytes. None of them changes a job's answer.
struct MemoryPlan {
  MemoryPlan(std::size_t budget_bytes, std::size_t threads, std::size_t partitions);

  /// Why a record above max_record is refused.
  [[nodiscard]] std::string record_too_large() const;

  std::size_t budget;
  std::size_t workers;      ///< Threads that the budget has room for.
  std::size_t pool;         ///< For buffers; the rest is for code, stacks and bookkeeping.
  std::size_t share;        ///< One worker's part of the pool.
  std::size_t slab;         ///< A buffer of map output.
  std::size_t chunk;        ///< One read of input.
  std::size_t bucket;       ///< Records that are sorted together.
  std::size_t max_buckets;  ///< Buckets that one slab is divided into.
  std::size_t block;        ///< Records that are compressed together in a spill.
  std::size_t output;       ///< A buffer of job output.
  std::size_t table;        ///< One worker's combine table.
  std::size_t headroom;     ///< Kept free while mapping, as sorting needs buffers too.
  std::size_t large;        ///< One worker at a time may hold a buffer above this.
  std::size_t max_record;
};

}  // namespace millrace::detail
