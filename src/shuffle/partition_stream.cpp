#include "shuffle/partition_stream.hpp"

#include <utility>

#include "base/parallel.hpp"
#include "base/reorder_queue.hpp"

namespace millrace::detail {
namespace {

class DirectStream final : public SortedStream {
 public:
  DirectStream(const SortedData& data, RangeSpan ranges)
      : reader_(data.make_reader()), ranges_(ranges) {
    reader_->seek(ranges_.first);
  }

  Records next_batch() override {
    while (ranges_.first < ranges_.end) {
      if (const Records batch = reader_->next_batch(); !batch.empty()) return batch;
      ++ranges_.done;
      if (++ranges_.first < ranges_.end) reader_->seek(ranges_.first);
    }
    return {};
  }

 private:
  std::unique_ptr<RangeReader> reader_;
  RangeSpan ranges_;
};

class QueuedStream final : public SortedStream {
 public:
  QueuedStream(ReorderQueue& queue, RangeSpan ranges) : queue_(queue), ranges_(ranges) {}

  Records next_batch() override {
    records_.clear();
    while (unread_.empty()) {
      if (parcel_.end == Position{ranges_.end}) return {};
      parcel_.buffer = {};
      parcel_ = queue_.pop();
      unread_ = parcel_.bytes();
      ranges_.done += parcel_.end.piece - parcel_.first.piece;
    }
    while (!unread_.empty() && records_.size() < kBatch) {
      records_.push_back(unread_.data());
      unread_.remove_prefix(RecordView(unread_.data()).bytes().size());
    }
    return records_;
  }

 private:
  static constexpr std::size_t kBatch = 1024;

  ReorderQueue& queue_;
  RangeSpan ranges_;
  Parcel parcel_;
  std::string_view unread_;
  std::vector<const char*> records_;
};

void copy_range(const ShuffleContext& context, RangeReader& reader, std::size_t range,
                ReorderQueue& queue) {
  Parcel parcel{{range}, {}, {}};
  const auto send = [&](Position end) {
    parcel.end = end;
    queue.push(std::exchange(parcel, {end, {}, {}}));
  };
  reader.seek(range);
  for (Records batch = reader.next_batch(); !batch.empty(); batch = reader.next_batch()) {
    for (const char* record : batch) {
      const std::string_view bytes = RecordView(record).bytes();
      if (parcel.size + bytes.size() > parcel.buffer.capacity()) {
        if (parcel.size > 0) send(parcel.first.next_step());
        parcel.buffer = context.pool.take(std::max(bytes.size(), context.plan.output));
      }
      copy_padded(parcel.buffer.data() + parcel.size, bytes);
      parcel.size += bytes.size();
    }
  }
  send(parcel.first.next_piece());
}

}  // namespace

void read_ranges(const ShuffleContext& context, const SortedData& data, RangeSpan ranges,
                 std::size_t threads, const std::function<void(SortedStream&)>& consume) {
  const std::size_t count = ranges.end - ranges.first;
  if (threads <= 1) {
    DirectStream stream(data, ranges);
    consume(stream);
    return;
  }
  ReorderQueue queue({ranges.first}, max_bytes_ahead(context.plan, data), context.pool,
                     context.cancellation);
  Tickets tickets(count, context.cancellation);
  run_workers(1 + std::min(threads, count), context.cancellation, [&](std::size_t worker) {
    if (worker == 0) {
      QueuedStream stream(queue, ranges);
      consume(stream);
      return;
    }
    const auto reader = data.make_reader();
    while (const auto ticket = tickets.take()) {
      copy_range(context, *reader, ranges.first + *ticket, queue);
    }
  });
}

}  // namespace millrace::detail
