#include "shuffle/cuts.hpp"

#include <algorithm>

namespace millrace::detail {
namespace {

// Boundaries are copies of keys; this keeps them a small part of the data even if keys are huge.
constexpr std::size_t kDataPerKeyByte = 128;

class CutPlanner {
 public:
  CutPlanner(const KeyOrder& order, std::size_t target, std::size_t first_partition)
      : order_(order), target_(target) {
    start_partition(first_partition);
  }

  void advance_to(std::size_t partition) {
    while (cuts_.back().partition < partition) start_partition(cuts_.back().partition + 1);
  }

  void add(std::string_view key, std::size_t weight) {
    const std::size_t full = std::max(target_, kDataPerKeyByte * key.size());
    const bool heavy = weight >= full;  // Gets a bucket to itself, which needs no sorting.
    const bool grouped = order_.group_size != nullptr;
    const bool new_group = !previous_ || !order_.is_in_group(key, order_.group_of(*previous_));

    if (new_group && (heavy || range_weight_ >= full)) {
      cut(Boundary::before_group(order_, key), true);
    }
    if (heavy ? grouped : bucket_weight_ >= full) cut(Boundary::before_key(order_, key), false);
    range_weight_ += weight;
    bucket_weight_ += weight;
    if (heavy) {
      cuts_.back().holds_one_key = true;
      cut(Boundary::after_key(order_, key), !grouped);
    }
    previous_ = key;
  }

  std::vector<Cut> finish(std::size_t end_partition) && {
    start_partition(end_partition);
    return std::move(cuts_);
  }

 private:
  void start_partition(std::size_t partition) {
    cuts_.push_back({Boundary::partition_start(order_, partition), partition, true});
    range_weight_ = bucket_weight_ = 0;
  }

  void cut(Boundary boundary, bool starts_range) {
    cuts_.push_back({std::move(boundary), cuts_.back().partition, starts_range});
    bucket_weight_ = 0;
    if (starts_range) range_weight_ = 0;
  }

  const KeyOrder& order_;
  std::size_t target_;
  std::vector<Cut> cuts_;
  std::optional<std::string_view> previous_;
  std::size_t range_weight_ = 0;
  std::size_t bucket_weight_ = 0;
};

}  // namespace

std::vector<Cut> plan_cuts(const KeyOrder& order, Records samples,
                           const std::function<std::size_t(const RecordView&)>& weight,
                           std::size_t target, std::optional<Partitions> partitions) {
  const auto [first, end] = partitions.value_or(Partitions{0, order.partitions()});
  CutPlanner planner(order, target, first);
  for (std::size_t next = 0; next < samples.size();) {
    const std::string_view key = RecordView(samples[next]).key();
    std::size_t total = 0;
    for (; next < samples.size() && order.same_key(RecordView(samples[next]).key(), key); ++next) {
      total += weight(RecordView(samples[next]));
    }
    const std::size_t partition = order.partition_of(key);
    if (partition < first || partition >= end) continue;
    if (partitions) planner.advance_to(partition);
    planner.add(key, total);
  }
  if (partitions) planner.advance_to(end - 1);
  return std::move(planner).finish(end);
}

}  // namespace millrace::detail
