#include "base/reorder_queue.hpp"

namespace millrace::detail {
namespace {

// Empty parcels count too, or a stalled queue could gather any number of them.
std::size_t weight(const Parcel& parcel) { return parcel.buffer.footprint() + (2 * sizeof parcel); }

}  // namespace

void ReorderQueue::push(Parcel parcel) {
  std::unique_lock lock(mutex_);
  cancellation_.wait(changed_, lock, [&] {
    return parcel.first == next_ || (waiting_bytes_ < max_bytes_ && pool_.has_room(weight(parcel)));
  });
  waiting_bytes_ += weight(parcel);
  const Position first = parcel.first;
  waiting_.emplace(first, std::move(parcel));
  changed_.notify_all();
}

Parcel ReorderQueue::pop() {
  std::unique_lock lock(mutex_);
  cancellation_.wait(changed_, lock, [&] { return next_is_here(); });
  return take_next();
}

void ReorderQueue::drain(const std::function<void(const Parcel&)>& consume) {
  std::unique_lock lock(mutex_);
  if (draining_) return;
  draining_ = true;  // Stays set if consume throws: nothing may follow a lost parcel.
  while (next_is_here()) {
    const Parcel parcel = take_next();
    lock.unlock();
    consume(parcel);
    lock.lock();
  }
  draining_ = false;
}

bool ReorderQueue::next_is_here() const {
  return !waiting_.empty() && waiting_.begin()->first == next_;
}

Parcel ReorderQueue::take_next() {
  Parcel parcel = std::move(waiting_.extract(waiting_.begin()).mapped());
  waiting_bytes_ -= weight(parcel);
  next_ = parcel.end;
  changed_.notify_all();
  return parcel;
}

}  // namespace millrace::detail
