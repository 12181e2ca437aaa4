#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "millrace/avro/resolver.hpp"

namespace millrace::avro::detail {

/// How one of the writer's types is read as one of the reader's.
struct Step {
  enum class Action : std::uint8_t {
    copy,          ///< The bytes stay as they are.
    to_real,       ///< A number becomes a float or double.
    map_symbol,    ///< By `targets`; kNoTarget fails.
    pick_branch,   ///< The writer's union: `steps` has one for each branch.
    enter_branch,  ///< The reader's union: write targets[0], then do steps[0].
    items,         ///< An array or map, with steps[0] for each item.
    record,        ///< By `fields`.
    fail
  };
  static constexpr std::size_t kNoTarget = SIZE_MAX;

  /// One of the reader's fields. Without a source it takes its default.
  struct FieldStep {
    const Field* field;
    std::optional<std::size_t> source;  ///< The index of the writer's field.
    const Step* step = nullptr;
  };

  const Node* writer;
  const Node* reader;
  Action action = Action::copy;
  std::vector<const Step*> steps{};
  std::vector<std::size_t> targets{};
  std::vector<FieldStep> fields{};
  bool in_order = true;  ///< The reader has its fields in the writer's order.
  std::string problem{};
};

struct Plan {
  std::deque<Step> steps;  ///< The first is for the schemas as a whole.
};

Plan make_plan(const Node& writer, const Node& reader, ReaderKind kind);

}  // namespace millrace::avro::detail
