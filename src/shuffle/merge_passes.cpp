#include "shuffle/merge_passes.hpp"

#include <sys/resource.h>

#include <algorithm>

#include "base/parallel.hpp"
#include "shuffle/merged_runs.hpp"
#include "shuffle/run_writer.hpp"

namespace millrace::detail {
namespace {

/// What one merge may read at once.
struct MergeLimits {
  std::size_t runs;
  std::size_t memory;
  std::size_t parallel_merges;
};

MergeLimits limits_for(const MemoryPlan& plan, const std::vector<Run>& runs) {
  rlimit open_files{};
  getrlimit(RLIMIT_NOFILE, &open_files);
  const std::size_t descriptors = std::max<std::size_t>(open_files.rlim_cur / 2, 2);
  MergeLimits limits{std::min(kMaxFanIn, descriptors), plan.share / 2, 1};
  for (const Run& run : runs) {
    limits.memory = std::max(limits.memory, 2 * MergedRuns::memory_to_read(run));
  }
  limits.parallel_merges = std::clamp<std::size_t>(
      std::min(plan.pool / 2 / limits.memory, descriptors / limits.runs), 1, plan.workers);
  return limits;
}

// Divides the runs into groups that each become one run, merging no more than is needed.
std::vector<std::span<const Run>> plan_pass(std::span<const Run> runs, const MergeLimits& limits) {
  std::size_t count = runs.size();
  std::size_t memory = 0;
  for (const Run& run : runs) memory += MergedRuns::memory_to_read(run);

  std::vector<std::span<const Run>> groups;
  while (!runs.empty()) {
    std::size_t size = 1;
    std::size_t largest = MergedRuns::memory_to_read(runs[0]);
    for (std::size_t group_memory = largest; size < std::min(runs.size(), limits.runs); ++size) {
      const std::size_t next = MergedRuns::memory_to_read(runs[size]);
      const bool enough = count <= limits.runs && memory <= limits.memory;
      group_memory += next;
      if (enough || group_memory > limits.memory) break;
      --count;
      memory -= std::min(largest, next);
      largest = std::max(largest, next);
    }
    groups.push_back(runs.first(size));
    runs = runs.subspan(size);
  }
  return groups;
}

}  // namespace

std::unique_ptr<SortedData> merge_runs(const ShuffleContext& context, std::vector<Run> runs,
                                       Partitions partitions) {
  const bool uses_up = partitions.end - partitions.first == context.order.partitions();
  for (;;) {
    const MergeLimits limits = limits_for(context.plan, runs);
    const auto groups = plan_pass(runs, limits);
    if (groups.size() == runs.size()) {
      return std::make_unique<MergedRuns>(context, runs, partitions, true);
    }
    std::vector<Run> merged(groups.size());
    share_work(groups.size(), limits.parallel_merges, context.cancellation, [&](Tickets& tickets) {
      while (const auto index = tickets.take()) {
        const std::span<const Run> group = groups[*index];
        if (group.size() == 1) {
          merged[*index] = group.front();
          continue;
        }
        merged[*index] = write_run(context, MergedRuns(context, group, partitions, false),
                                   group.front().first, group.back().end);
        for (const Run& run : group) {
          if (uses_up) context.temp.at(run.path).remove();
        }
      }
    });
    runs = std::move(merged);
  }
}

}  // namespace millrace::detail
