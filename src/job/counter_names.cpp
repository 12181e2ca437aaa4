#include "job/counter_names.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace millrace::detail {
namespace {

struct BuiltIn {
  CounterName counter;
  bool needs_shuffle;
  std::int64_t Tally::* field = nullptr;
};

constexpr auto kBuiltIns = std::to_array<BuiltIn>({
    {kLaunchedMaps, false},
    {kLaunchedReduces, true},
    {{kFrameworkGroup, "Map input records"}, false, &Tally::map_input_records},
    {{kFrameworkGroup, "Map output records"}, false, &Tally::map_output_records},
    {{kFrameworkGroup, "Map output bytes"}, true, &Tally::map_output_bytes},
    {kMaterializedBytes, true},
    {{kFrameworkGroup, "Combine input records"}, true, &Tally::combine_input_records},
    {{kFrameworkGroup, "Combine output records"}, true, &Tally::combine_output_records},
    {{kFrameworkGroup, "Reduce input groups"}, true, &Tally::reduce_input_groups},
    {{kFrameworkGroup, "Reduce input records"}, true, &Tally::reduce_input_records},
    {{kFrameworkGroup, "Reduce output records"}, true, &Tally::reduce_output_records},
    {kSpilledRecords, false},
    {kBytesRead, false},
    {kBytesWritten, false},
});

}  // namespace

Counters as_counters(const Tally& tally) {
  Counters counters;
  for (const auto& [counter, needs_shuffle, field] : kBuiltIns) {
    if (field != nullptr) counters.add(counter.group, counter.name, tally.*field);
  }
  return counters;
}

Counters in_report_order(const Counters& counters, bool map_only) {
  Counters ordered;
  std::vector<Counters::Entry> own = counters.entries();
  for (const BuiltIn& built_in : kBuiltIns) {
    const CounterName counter = built_in.counter;
    if (!map_only || !built_in.needs_shuffle) {
      ordered.add(counter.group, counter.name, counters.get(counter.group, counter.name));
    }
    std::erase_if(own, [&](const Counters::Entry& entry) {
      return entry.group == counter.group && entry.name == counter.name;
    });
  }
  std::ranges::sort(own, {}, [](const auto& entry) { return std::tie(entry.group, entry.name); });
  for (const Counters::Entry& entry : own) ordered.add(entry.group, entry.name, entry.value);
  return ordered;
}

}  // namespace millrace::detail
