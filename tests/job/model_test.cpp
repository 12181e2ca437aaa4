// Random inputs and settings, held to what a stable sort in memory gives.

#include <algorithm>

#include "millrace/millrace.hpp"
#include "support/job_test.hpp"

namespace millrace::test {
namespace {

using namespace std::string_literals;
using std::string_view;

struct Key {
  string_view group;
  string_view rest;
};

constexpr auto map_row = [](string_view line, auto& out) {
  const auto [group, rest, value] = split<3>(line, '\t');
  out.emit({group, rest}, value);
};

constexpr auto list_group = [](const Key& first, auto& values, auto& out) {
  out.emit(Key{"group", first.group}, "");
  for (const string_view value : values) out.emit(values.key(), value);
};

struct StatefulListGroup {
  void operator()(const Key& first, auto& values, auto& out) const {
    list_group(first, values, out);
  }
  void setup(TaskContext& /*task*/) {}
};

// Groups in falling order, and the rest by size alone, so that many keys tie.
constexpr auto odd_order = [](const Key& a, const Key& b) {
  return std::pair(b.group, a.rest.size()) < std::pair(a.group, b.rest.size());
};

// A hash of the values in turn: associative, and not commutative.
struct Digest {
  struct State {
    std::uint64_t hash;
    std::uint64_t scale;
  };
  static State start(string_view value) { return {hash_code(value), 1'000'003}; }
  static void merge(State& earlier, State later) {
    earlier = {(earlier.hash * later.scale) + later.hash, earlier.scale * later.scale};
  }
  static std::uint64_t finish(State state) { return state.hash; }
};

enum class Kind : std::uint8_t { sorted, grouped, stateful, custom, digested, joined, counted };

const NamedJob model_job("model", [](Job& job, Args args) {
  auto mapped = job.read(lines(args[0])).map<Key, string_view>(map_row);
  const auto sink = text(args[1]);
  switch (static_cast<Kind>(job.settings().get_int("test.kind", 0))) {
    case Kind::sorted:
      return std::move(mapped).sort().write(sink);
    case Kind::grouped:
      return std::move(mapped).group_by<1>().reduce(list_group).write(sink);
    case Kind::stateful:
      return std::move(mapped).group_by<1>().reduce(StatefulListGroup()).write(sink);
    case Kind::custom:
      return std::move(mapped).sort_by(odd_order).group_by<1>().reduce(list_group).write(sink);
    case Kind::digested:
      return std::move(mapped).aggregate(Digest()).write(sink);
    case Kind::joined:
      return std::move(mapped)
          .combine([](std::string earlier, const std::string& later) { return earlier += later; })
          .write(sink);
    case Kind::counted:
      return std::move(mapped).aggregate(count).write(sink);
  }
});

struct Row {
  std::string group;
  std::string rest;
  std::string value;

  [[nodiscard]] Key key() const { return {group, rest}; }
  [[nodiscard]] std::string line(const std::string& last) const {
    return group + '\t' + rest + '\t' + last + '\n';
  }
};

std::string aggregated(Kind kind, std::span<const Row> rows) {
  if (kind == Kind::counted) return std::to_string(rows.size());
  std::string joined;
  std::uint64_t hash = 0;
  for (const Row& row : rows) {
    joined += row.value;
    hash = (hash * 1'000'003) + hash_code(row.value);
  }
  return kind == Kind::joined ? joined : std::to_string(hash);
}

Strings expected_parts(Kind kind, std::vector<Row> rows, std::size_t reducers) {
  const bool grouped = kind == Kind::grouped || kind == Kind::stateful || kind == Kind::custom;
  std::ranges::stable_sort(rows, [&](const Row& a, const Row& b) {
    if (kind == Kind::custom) return odd_order(a.key(), b.key());
    return std::tie(a.group, a.rest) < std::tie(b.group, b.rest);
  });
  Strings parts(reducers);
  for (auto first = rows.begin(); first != rows.end();) {
    const auto end = std::find_if(first, rows.end(), [&](const Row& row) {
      return row.group != first->group || (!grouped && row.rest != first->rest);
    });
    std::string& part = parts[grouped ? hash_partition(first->group, reducers)
                                      : hash_partition(first->key(), reducers)];
    if (grouped) part += "group\t" + first->group + "\t\n";
    if (kind >= Kind::digested) {
      part += first->line(aggregated(kind, {first, end}));
    } else {
      for (const Row& row : std::span(first, end)) part += row.line(row.value);
    }
    first = end;
  }
  return parts;
}

std::vector<Row> make_rows(Random& random) {
  const std::string alphabet = random.one_of({"ab"s, "\0\1\2\xff"s, "abcdefghijklmnopqrstuvwxyz"s});
  const std::string prefix(random.one_of({0U, 0U, 7U, 40U, 300U}), 'p');
  const std::size_t group_size = random.one_of({1U, 3U, 12U});
  const std::size_t rest_size = random.one_of({1U, 4U, 20U});
  const std::size_t hot_tenths = random.one_of({0U, 0U, 3U, 9U});
  std::vector<Row> rows(random.one_of({10U, 3000U, 40'000U, 80'000U}) / (1 + (prefix.size() / 40)));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const bool hot = random.below(10) < hot_tenths;
    rows[i] = {prefix + (hot ? "a" : random.text(random.below(group_size), alphabet)),
               hot && i % 2 == 0 ? "" : random.text(random.below(rest_size), alphabet),
               std::to_string(i % 1000)};
    if (random.below(5000) == 0) rows[i].rest.append(random.below(60'000), 'x');
  }
  if (random.below(3) == 0) std::ranges::sort(rows, {}, &Row::group);
  if (random.below(2) == 0) std::ranges::reverse(rows);
  return rows;
}

class Model : public JobTest, public testing::WithParamInterface<unsigned> {};

TEST_P(Model, TheEngineGivesTheSameParts) {
  Random random(GetParam());
  const auto kind = static_cast<Kind>(GetParam() % 7);
  const std::vector<Row> rows = make_rows(random);
  Strings files(random.one_of({1U, 1U, 5U}));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    files[i * files.size() / rows.size()] += rows[i].line(rows[i].value);
  }
  for (std::size_t i = 0; i < files.size(); ++i)
    write("in/" + std::to_string(i), "\xef\xbb\xbf" + files[i]);

  const bool isolated = random.below(5) == 0;
  const std::size_t reducers = random.one_of({1U, 1U, 3U, isolated ? 2U : 300U});
  const Strings expected = expected_parts(kind, rows, reducers);
  set("test.kind", static_cast<std::size_t>(kind));
  set_reducers(reducers);
  set("millrace.isolate.tasks", isolated ? "true" : "false");
  for (const char* memory : {"1m", random.one_of({"3m", "200m"})}) {
    set("millrace.memory", memory);
    set("millrace.threads", 1 + random.below(8));
    set_split_size(random.one_of({1009U, 100'003U, 1U << 30}));
    const Strings actual = parts(model_job);
    ASSERT_EQ(actual.size(), reducers);
    for (std::size_t part = 0; part < reducers; ++part) {
      ASSERT_TRUE(same_text(actual[part], expected[part])) << memory << ", part " << part;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeded, Model, testing::Range(0U, 84U));

}  // namespace
}  // namespace millrace::test
