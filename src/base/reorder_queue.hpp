#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>

#include "base/cancellation.hpp"
#include "base/memory_pool.hpp"
#include "base/position.hpp"

namespace millrace::detail {

/// Bytes that were made for the positions from `first` up to `end`.
struct Parcel {
  Position first;
  Position end;
  Buffer buffer;
  std::size_t size = 0;
  std::uint64_t note = 0;  ///< For the consumer.

  [[nodiscard]] std::string_view bytes() const { return {buffer.data(), size}; }
};

/// Takes parcels from many threads in any order and gives them out in order of position.
/// Positions must be handed to producers in rising order, so that the next one is never held up.
class ReorderQueue {
 public:
  ReorderQueue(Position first, std::size_t max_bytes, const MemoryPool& pool,
               const Cancellation& cancellation)
      : max_bytes_(max_bytes), pool_(pool), cancellation_(cancellation), next_(first) {}

  /// Waits while the queue or the pool is full, unless this is the parcel that comes next.
  void push(Parcel parcel);

  /// Waits for the next parcel.
  Parcel pop();

  /// Consumes the parcels that are ready, unless another thread is doing so already.
  void drain(const std::function<void(const Parcel&)>& consume);

 private:
  [[nodiscard]] bool next_is_here() const;
  Parcel take_next();

  const std::size_t max_bytes_;
  const MemoryPool& pool_;
  const Cancellation& cancellation_;

  std::mutex mutex_;  // Guards all below.
  std::condition_variable changed_;
  std::map<Position, Parcel> waiting_;
  std::size_t waiting_bytes_ = 0;
  Position next_;
  bool draining_ = false;
};

}  // namespace millrace::detail
