#include "shuffle/bucketed_pages.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/parallel.hpp"
#include "shuffle/bucket_finder.hpp"
#include "shuffle/record_sorter.hpp"

namespace millrace::detail {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kReadAhead = 2048;

std::vector<Segments> group_into_pages(Segments segments, std::size_t page_size) {
  std::vector<Segments> pages;
  for (std::size_t filled = 0; !segments.empty();) {
    const std::size_t size = segments.front().bytes.size();
    if (pages.empty() || filled + size > page_size) {
      pages.emplace_back();
      filled = 0;
    }
    filled += size;
    pages.back().splice(pages.back().end(), segments, segments.begin());
  }
  return pages;
}

}  // namespace

/// A stable counting sort by bucket.
class BucketedPages::PageBuilder {
 public:
  PageBuilder(const ShuffleContext& context, const BucketFinder& finder, std::size_t bucket_count)
      : context_(context), finder_(finder), bucket_count_(bucket_count) {}

  Page build(const Segments& segments) {
    Page page{nullptr, std::vector<std::uint32_t>(bucket_count_ + 1)};
    buckets_.clear();
    for (const Segment& segment : segments) classify(segment.bytes, page.starts);
    std::exclusive_scan(page.starts.begin(), page.starts.end(), page.starts.begin(), 0U);

    if (page.starts.back() > context_.plan.slab) {
      page.buffer = segments.front().slab;  // One huge record, alone in its buffer.
    } else {
      page.buffer = std::make_shared<Buffer>(context_.pool.take(page.starts.back()));
      scatter(segments, page);
    }
    return page;
  }

 private:
  void classify(std::string_view bytes, std::vector<std::uint32_t>& sizes) {
    records_.clear();
    for (const char* at = bytes.begin(); at < bytes.end(); at = RecordView(at).end()) {
      __builtin_prefetch(at + kReadAhead);
      __builtin_prefetch(at + kReadAhead + kCacheLine);
      records_.push_back(at);
    }
    buckets_.resize(buckets_.size() + records_.size());
    const std::span buckets = std::span(buckets_).last(records_.size());
    finder_.find(records_, buckets);
    records_.push_back(bytes.end());
    for (std::size_t i = 0; i < buckets.size(); ++i) {
      sizes[buckets[i]] += static_cast<std::uint32_t>(records_[i + 1] - records_[i]);
    }
  }

  void scatter(const Segments& segments, const Page& page) {
    filled_ = page.starts;
    char* const to = page.buffer->data();
    std::uint32_t* const filled = filled_.data();
    const std::uint32_t* bucket = buckets_.data();
    for (const Segment& segment : segments) {
      for (const char* at = segment.bytes.begin(); at < segment.bytes.end(); ++bucket) {
        const std::string_view record = RecordView(at).bytes();
        std::memcpy(to + filled[*bucket], at, record.size());
        filled[*bucket] += static_cast<std::uint32_t>(record.size());
        at = record.end();
      }
    }
  }

  const ShuffleContext& context_;
  const BucketFinder& finder_;
  std::size_t bucket_count_;
  std::vector<const char*> records_;
  std::vector<std::uint32_t> buckets_;
  std::vector<std::uint32_t> filled_;
};

class BucketedPages::Reader final : public RangeReader {
 public:
  explicit Reader(const BucketedPages& data) : data_(data), sorter_(data.context_.order) {}

  void seek(std::size_t range) override {
    next_bucket_ = data_.ranges()[range].first_cut;
    end_bucket_ = data_.ranges()[range].end_cut;
    slices_.clear();
    next_slice_ = 0;
  }

  Records next_batch() override {
    data_.context_.cancellation.check();
    while (next_slice_ == slices_.size()) {
      if (next_bucket_ == end_bucket_) return {};
      open_bucket(next_bucket_++);
    }
    // One key's records are in order as they lie, and there may be any number of them.
    if (holds_one_key_) return collect(kOneKeyBatch);
    return data_.context_.cancellation.guard([&] { return sorter_.sort(collect(SIZE_MAX)); });
  }

 private:
  static constexpr std::size_t kOneKeyBatch = 1024;
  static constexpr std::size_t kSlicesAhead = 4;
  static constexpr std::size_t kMostPrefetched = 1024;  // The hardware follows longer slices.

  void open_bucket(std::size_t bucket) {
    slices_.clear();
    next_slice_ = 0;
    holds_one_key_ = data_.cuts()[bucket].holds_one_key;
    std::size_t size = 0;
    for (const Page& page : data_.pages_) {
      const char* base = page.buffer->data();
      const std::string_view slice(base + page.starts[bucket], base + page.starts[bucket + 1]);
      if (!slice.empty()) slices_.push_back(slice);
      size += slice.size();
    }
    if (!holds_one_key_ && slices_.size() > 1 && size <= data_.context_.plan.slab) join_slices();
  }

  // A bucket lies at about the same offset in every page, so its slices would evict each other from
  // the cache.
  void join_slices() {
    if (joined_.data() == nullptr) joined_ = data_.context_.pool.take(data_.context_.plan.slab);
    char* end = joined_.data();
    for (std::size_t slice = 0; slice < slices_.size(); ++slice) {
      prefetch_after(slice);
      end += slices_[slice].copy(end, std::string_view::npos);
    }
    slices_.assign(1, {joined_.data(), end});
  }

  void prefetch_after(std::size_t slice) const {
    if (slice + kSlicesAhead >= slices_.size()) return;
    const std::string_view bytes = slices_[slice + kSlicesAhead].substr(0, kMostPrefetched);
    for (std::size_t at = 0; at < bytes.size(); at += kCacheLine) __builtin_prefetch(&bytes[at]);
  }

  Records collect(std::size_t most) {
    records_.clear();
    for (; next_slice_ < slices_.size(); ++next_slice_) {
      prefetch_after(next_slice_);
      std::string_view& slice = slices_[next_slice_];
      for (const char* at = slice.begin(); at < slice.end(); at = RecordView(at).end()) {
        if (records_.size() == most) {
          slice = {at, slice.end()};
          return records_;
        }
        records_.push_back(at);
      }
    }
    return records_;
  }

  const BucketedPages& data_;
  RecordSorter sorter_;
  std::size_t next_bucket_ = 0;
  std::size_t end_bucket_ = 0;
  bool holds_one_key_ = false;
  std::vector<std::string_view> slices_;
  std::size_t next_slice_ = 0;
  Buffer joined_;
  std::vector<const char*> records_;
};

BucketedPages::BucketedPages(const ShuffleContext& context, Segments segments,
                             std::optional<Partitions> partitions, std::size_t workers)
    : context_(context) {
  choose_buckets(segments, partitions);
  const BucketFinder finder(context.order, cuts());
  std::vector<Segments> sources = group_into_pages(std::move(segments), context.plan.slab);
  pages_.resize(sources.size());
  share_work(sources.size(), workers, context.cancellation, [&](Tickets& tickets) {
    PageBuilder builder(context, finder, cuts().size() - 1);
    while (const auto page = tickets.take()) {
      pages_[*page] = builder.build(sources[*page]);
      sources[*page].clear();
    }
  });
}

void BucketedPages::choose_buckets(const Segments& segments, std::optional<Partitions> partitions) {
  std::vector<const char*> samples;
  std::size_t total = 0;
  for (const Segment& segment : segments) {
    if (segment.starts_with_sample) samples.push_back(segment.bytes.data());
    total += segment.bytes.size();
  }
  const MemoryPlan& plan = context_.plan;
  const std::size_t target = std::max(plan.bucket, total / plan.max_buckets);
  const auto weight = [&](const RecordView& sample) {
    return sample_spacing(plan) + sample.bytes().size();
  };
  RecordSorter sorter(context_.order);
  set_cuts(plan_cuts(context_.order, sorter.sort(samples), weight, target, partitions), target);
}

std::unique_ptr<RangeReader> BucketedPages::make_reader() const {
  return std::make_unique<Reader>(*this);
}

}  // namespace millrace::detail
