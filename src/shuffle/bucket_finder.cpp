#include "shuffle/bucket_finder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "shuffle/key_word.hpp"

namespace millrace::detail {
namespace {

constexpr std::size_t kWordBytes = 7;
constexpr std::size_t kBatch = 256;

// Seven bytes of the key, then how many it has left, up to eight. So two keys with one word are
// equal, unless both go on.
std::uint64_t search_word(std::string_view key, std::size_t depth) {
  const std::size_t left = key.size() - std::min(depth, key.size());
  return (key_word(key, depth) & ~std::uint64_t{0xff}) | std::min(left, kWordBytes + 1);
}

bool goes_on(std::uint64_t word) { return (word & 0xff) > kWordBytes; }

// The index of the last word that is not above `word`. Has no branch that depends on the data.
std::size_t search(std::span<const std::uint64_t> words, std::uint64_t word) {
  std::size_t index = 0;
  for (std::size_t step = words.size() / 2; step > 0; step /= 2) {
    index += words[index + step] <= word ? step : 0;
  }
  return index;
}

}  // namespace

BucketFinder::BucketFinder(const KeyOrder& order, std::span<const Cut> cuts)
    : order_(order), inner_cuts_(cuts.subspan(1, cuts.size() - 2)) {
  if (order_.custom_less || inner_cuts_.empty()) return;
  levels_.emplace_back().end = inner_cuts_.size();
  for (std::size_t index = 0; index < levels_.size(); ++index) build(index);
}

void BucketFinder::build(std::size_t level_index) {
  Level level = levels_[level_index];
  const auto key = [&](std::size_t index) { return inner_cuts_[index].boundary.key(); };
  const std::string_view lowest = key(level.first).substr(level.from);
  const std::string_view highest = key(level.end - 1).substr(level.from);
  level.shared = {lowest.begin(), std::ranges::mismatch(lowest, highest).in1};
  const std::size_t depth = level.from + level.shared.size();

  level.words = {0};
  level.targets = {{static_cast<std::uint32_t>(level.first), 0}};
  for (std::size_t next = level.first; next < level.end;) {
    const std::size_t first = next;
    const std::uint64_t word = search_word(key(first), depth);
    while (next < level.end && search_word(key(next), depth) == word) ++next;
    level.words.push_back(word);
    level.targets.push_back({static_cast<std::uint32_t>(next), 0});
    if (goes_on(word)) {
      level.targets.back().level = static_cast<std::uint32_t>(levels_.size());
      levels_.push_back({first, next, depth + kWordBytes, {}, {}, {}});
    }
  }
  level.words.resize(std::bit_ceil(level.words.size()), UINT64_MAX);
  levels_[level_index] = std::move(level);
}

void BucketFinder::find(Records records, std::span<std::uint32_t> buckets) const {
  if (levels_.empty()) {
    std::ranges::transform(records, buckets.begin(), [&](const char* record) {
      const auto next = std::ranges::partition_point(inner_cuts_, [&](const Cut& cut) {
        return !cut.boundary.is_after(order_, RecordView(record).key());
      });
      return static_cast<std::uint32_t>(next - inner_cuts_.begin());
    });
    return;
  }
  for (std::size_t done = 0; done < records.size(); done += kBatch) {
    const std::size_t count = std::min(kBatch, records.size() - done);
    find_in_batch(records.subspan(done, count), buckets.subspan(done, count));
  }
}

void BucketFinder::find_in_batch(Records records, std::span<std::uint32_t> buckets) const {
  for (std::size_t i = 0; i < records.size(); ++i) {
    const std::string_view key = RecordView(records[i]).key();
    for (const Level* level = levels_.data();;) {
      if (!level->shared.empty()) {
        const int order = key.compare(level->from, level->shared.size(), level->shared);
        if (order != 0) {
          buckets[i] = static_cast<std::uint32_t>(order < 0 ? level->first : level->end);
          break;
        }
      }
      const std::uint64_t word = search_word(key, level->from + level->shared.size());
      const std::size_t index = search(level->words, word);
      const Level::Target target = level->targets[index];
      if (level->words[index] != word || target.level == 0) {
        buckets[i] = target.bucket;
        break;
      }
      level = &levels_[target.level];
    }
  }
}

}  // namespace millrace::detail
