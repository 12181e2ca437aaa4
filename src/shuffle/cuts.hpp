#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "millrace/shuffle/record.hpp"
#include "shuffle/boundary.hpp"

namespace millrace::detail {

/// The partitions from `first` up to `end`.
struct Partitions {
  std::size_t first;
  std::size_t end;
};

/// The start of a bucket: keys that are sorted together. A range is one or more buckets that hold
/// whole groups of one partition, so it can be reduced on its own.
struct Cut {
  Boundary boundary;
  std::size_t partition;
  bool starts_range;
  bool holds_one_key = false;
};

/// Divides the keys into buckets of about `target` bytes, however they are distributed. The last
/// cut only ends the bucket before it.
/// `samples` are sorted, and each stands for weight(sample) bytes. Without `partitions`, ranges
/// span all partitions and pay no heed to where they change.
std::vector<Cut> plan_cuts(const KeyOrder& order, Records samples,
                           const std::function<std::size_t(const RecordView&)>& weight,
                           std::size_t target, std::optional<Partitions> partitions);

}  // namespace millrace::detail
