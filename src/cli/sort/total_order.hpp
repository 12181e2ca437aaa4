#pragma once

// Makes each part file of a sort hold only keys above those of the part before it. The driver
// samples the keys once, and passes the split points on to the tasks as a setting.

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "config/defaults.hpp"
#include "config/keys.hpp"
#include "job/execution.hpp"
#include "job/sampling.hpp"
#include "millrace/job/function.hpp"

namespace millrace::cli {

void save_split_points(const std::vector<std::string>& points, Settings& settings);
std::vector<std::string> load_split_points(const Settings& settings);

/// key_of(record) gives a record's key as bytes.
template <class Source>
void plan_total_order(const Source& source, auto key_of, Settings& job_settings) {
  constexpr std::size_t kKeysPerChunk = 256;
  constexpr std::size_t kKeyBytes =
      256;  // The start of a key is as good a split point as all of it.
  const Settings settings = detail::with_defaults(job_settings);
  const std::size_t partitions = detail::partition_count(settings);
  std::vector<std::string> sample;
  if (partitions > 1) {
    const detail::SideFiles no_files;
    detail::Cancellation cancellation;
    detail::TaskState state(settings, no_files, cancellation);
    typename Source::Decoder decoder(settings);
    const auto limits = read_limits(detail::plan_memory(settings, partitions));
    detail::sample_chunks(*source.make_input(settings), limits, [&](detail::Chunk chunk) {
      std::size_t taken = 0;
      decoder.for_each(chunk, state, [&](const auto& record) {
        if (taken++ < kKeysPerChunk) sample.emplace_back(key_of(record).substr(0, kKeyBytes));
      });
    });
  }
  save_split_points(detail::choose_split_points(std::move(sample), partitions), job_settings);
}

inline auto total_order_partitioner(const Settings& settings) {
  return shared(
      [points = load_split_points(settings)](std::string_view key, std::size_t /*count*/) {
        return std::ranges::upper_bound(points, key, std::less()) - points.begin();
      });
}

}  // namespace millrace::cli
