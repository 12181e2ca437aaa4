#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "shuffle/context.hpp"
#include "shuffle/segment.hpp"
#include "shuffle/sorted_data.hpp"

namespace millrace::detail {

/// Sorts map output in memory, in hardly more space than it already takes.
///
/// Bucket boundaries come from a sample of the records. Each slab's worth of records is copied to a
/// page in order of bucket, and its memory is reused for the next page. A reader then collects a
/// bucket's slice of every page, and sorts that in the cache.
class BucketedPages final : public SortedData {
 public:
  /// `segments` are in input order. See plan_cuts() for `partitions`.
  BucketedPages(const ShuffleContext& context, Segments segments,
                std::optional<Partitions> partitions, std::size_t workers);

  [[nodiscard]] std::unique_ptr<RangeReader> make_reader() const override;
  [[nodiscard]] std::size_t max_readers() const override { return context_.plan.workers; }

 private:
  class Reader;
  class PageBuilder;

  struct Page {
    std::shared_ptr<const Buffer> buffer;
    std::vector<std::uint32_t> starts;  ///< The offset of each bucket, and the end.
  };

  void choose_buckets(const Segments& segments, std::optional<Partitions> partitions);

  const ShuffleContext& context_;
  std::vector<Page> pages_;
};

}  // namespace millrace::detail
