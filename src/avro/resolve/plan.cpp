#include "avro/resolve/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "avro/schema/logical.hpp"
#include "avro/schema/nesting.hpp"

namespace millrace::avro::detail {
namespace {

using Action = Step::Action;

constexpr std::size_t kMaxSteps = 1'000'000;

bool promotes(Type from, Type to) {
  const bool numeric = from >= Type::int32 && from < to && to <= Type::float64;
  return numeric || (from == Type::string && to == Type::bytes) ||
         (from == Type::bytes && to == Type::string);
}

bool is_time(Logical logical) { return logical >= Logical::date; }

std::string describe(const Node& type) {
  if (type.type == Type::fixed) return fmt::format("fixed {} of {} bytes", type.name, type.size);
  if (type.is_named()) return fmt::format("{} {}", type_name(type.type), type.name);
  if (type.type != Type::union_of) return type.name;
  std::vector<std::string_view> branches;
  branches.reserve(type.children.size());
  for (const Node* branch : type.children) branches.emplace_back(branch->name);
  return fmt::format("[{}]", fmt::join(branches, ", "));
}

bool has_name(const Node& reader, const Node& writer) {
  return reader.name == writer.name || std::ranges::count(reader.aliases, writer.name) > 0;
}

class Planner {
 public:
  Planner(Plan& plan, ReaderKind kind) : plan_(plan), kind_(kind) {}

  const Step* resolve(const Node& writer, const Node& reader) {
    Step*& known = steps_[{&writer, &reader}];
    if (known != nullptr) return known;
    if (plan_.steps.size() == kMaxSteps) throw Error("the two schemas are too large to resolve");
    const Nesting nesting(depth_);
    Step& step = *(known = &plan_.steps.emplace_back(Step{&writer, &reader}));

    if (writer.type == Type::union_of) {
      step.action = Action::pick_branch;
      for (const Node* branch : writer.children) step.steps.push_back(resolve(*branch, reader));
    } else if (reader.type == Type::union_of) {
      resolve_into_union(step);
    } else if (writer.type != reader.type ? !promotes(writer.type, reader.type)
                                          : !are_alike(writer, reader)) {
      fail(step, fmt::format("{} cannot be read as {}", describe(writer), describe(reader)));
    } else if (writer.type == Type::record) {
      resolve_record(step);
    } else if (writer.type == Type::enumeration) {
      resolve_enum(step);
    } else if (!writer.children.empty()) {
      step.action = Action::items;
      step.steps = {resolve(*writer.children.front(), *reader.children.front())};
    } else {
      resolve_scalar(step);
    }
    return &step;
  }

 private:
  static void fail(Step& step, std::string problem) {
    step.action = Action::fail;
    step.problem = std::move(problem);
  }

  // For two of one type. Java never compares the names of records.
  [[nodiscard]] bool are_alike(const Node& writer, const Node& reader) const {
    if (writer.type != Type::fixed && writer.type != Type::enumeration) return true;
    return writer.size == reader.size &&
           (kind_ == ReaderKind::derived || has_name(reader, writer) ||
            reader.short_name() == writer.short_name());
  }

  void resolve_scalar(Step& step) const {
    const Node& writer = *step.writer;
    const Node& reader = *step.reader;
    const bool both_decimal =
        writer.logical == Logical::decimal && reader.logical == Logical::decimal;
    const auto is_decimal = [](Logical l) {
      return l == Logical::decimal || l == Logical::big_decimal;
    };
    const bool both_times =
        is_time(writer.logical) && is_time(reader.logical) && kind_ != ReaderKind::generic;
    if (both_decimal && writer.scale != reader.scale) {
      fail(step, fmt::format("a decimal of scale {} cannot be read as one of scale {}",
                             writer.scale, reader.scale));
    } else if (writer.logical != reader.logical &&
               (both_times || (is_decimal(writer.logical) && is_decimal(reader.logical)))) {
      fail(step, fmt::format("{} cannot be read as {}", logical_name(writer.logical),
                             logical_name(reader.logical)));
    } else if (writer.type != reader.type &&
               (reader.type == Type::float32 || reader.type == Type::float64)) {
      step.action = Action::to_real;
    }
  }

  static void resolve_enum(Step& step) {
    step.action = Action::map_symbol;
    std::map<std::string_view, std::size_t> places;
    for (const std::string& symbol : step.reader->symbols) places.emplace(symbol, places.size());
    for (const std::string& symbol : step.writer->symbols) {
      const auto found = places.find(symbol);
      step.targets.push_back(found != places.end()
                                 ? found->second
                                 : step.reader->default_symbol.value_or(Step::kNoTarget));
    }
  }

  void resolve_record(Step& step) {
    step.action = Action::record;
    std::map<std::string_view, std::size_t> written;
    for (const Field& field : step.writer->fields) written.emplace(field.name, written.size());
    std::size_t next_source = 0;
    for (const Field& field : step.reader->fields) {
      auto found = written.find(field.name);
      for (const std::string& alias : field.aliases) {
        if (found == written.end()) found = written.find(alias);
      }
      if (found != written.end()) {
        const std::size_t source = found->second;
        step.in_order = step.in_order && source >= next_source;
        next_source = source + 1;
        step.fields.push_back(
            {&field, source, resolve(*step.writer->children[source], *field.type)});
      } else if (field.default_bytes) {
        step.fields.push_back({&field, std::nullopt});
      } else {
        Step& missing = plan_.steps.emplace_back(Step{step.writer, field.type});
        fail(missing, "the writer has no such field, and the reader gives it no default");
        step.fields.push_back({&field, std::nullopt, &missing});
      }
    }
  }

  void resolve_into_union(Step& step) {
    const std::optional<std::size_t> branch = choose_branch(*step.writer, step.reader->children);
    if (!branch) {
      return fail(step, fmt::format("{} cannot be read as {}", describe(*step.writer),
                                    describe(*step.reader)));
    }
    step.action = Action::enter_branch;
    step.targets = {*branch};
    step.steps = {resolve(*step.writer, *step.reader->children[*branch])};
  }

  // The same type and name; or else a record whose fields resolve; or else the first promotion.
  std::optional<std::size_t> choose_branch(const Node& writer,
                                           const std::vector<const Node*>& branches) {
    const auto first_that = [&](auto test) -> std::optional<std::size_t> {
      const auto found =
          std::ranges::find_if(branches, [&](const Node* branch) { return test(*branch); });
      return found == branches.end() ? std::nullopt
                                     : std::optional<std::size_t>(found - branches.begin());
    };
    const auto resolves = [&](const Node& branch) {
      if (branch.type != writer.type) return false;
      if (branch.type != Type::record)
        return kind_ == ReaderKind::derived && branch.size == writer.size;
      return std::ranges::none_of(
          resolve(writer, branch)->fields, [](const Step::FieldStep& field) {
            return field.step != nullptr && field.step->action == Action::fail;
          });
    };
    auto branch =
        first_that([&](const Node& b) { return b.type == writer.type && has_name(b, writer); });
    if (!branch)
      branch = first_that(
          [&](const Node& b) { return b.short_name() == writer.short_name() && resolves(b); });
    if (!branch) branch = first_that(resolves);
    if (!branch) branch = first_that([&](const Node& b) { return promotes(writer.type, b.type); });
    return branch;
  }

  Plan& plan_;
  ReaderKind kind_;
  std::map<std::pair<const Node*, const Node*>, Step*> steps_;
  int depth_ = 0;
};

// The steps within this one, if it leaves the bytes unchanged whenever they all do.
std::optional<std::vector<const Step*>> parts_if_unchanging(const Step& step) {
  std::vector<const Step*> parts;
  switch (step.action) {
    case Action::copy:
    case Action::items:
      return step.steps;
    case Action::map_symbol:
      for (std::size_t i = 0; i < step.targets.size(); ++i) {
        if (step.targets[i] != i) return std::nullopt;
      }
      return parts;
    case Action::pick_branch:
      for (const Step* branch : step.steps) {
        if (branch->action != Action::enter_branch || branch->targets[0] != parts.size())
          return std::nullopt;
        parts.push_back(branch->steps[0]);
      }
      return parts;
    case Action::record:
      for (const Step::FieldStep& field : step.fields) {
        if (field.source != parts.size()) return std::nullopt;
        parts.push_back(field.step);
      }
      return parts.size() == step.writer->fields.size() ? std::optional(parts) : std::nullopt;
    default:
      return std::nullopt;
  }
}

// Types can be recursive, so change is traced outwards from where it arises; the rest are copies.
void mark_copies(Plan& plan) {
  std::multimap<const Step*, const Step*> containers;
  std::vector<const Step*> changing;
  for (const Step& step : plan.steps) {
    const auto parts = parts_if_unchanging(step);
    if (!parts) changing.push_back(&step);
    for (const Step* part : parts.value_or(std::vector<const Step*>()))
      containers.emplace(part, &step);
  }
  for (std::size_t i = 0; i < changing.size(); ++i) {
    while (const auto edge = containers.extract(changing[i])) changing.push_back(edge.mapped());
  }
  std::ranges::sort(changing);
  for (Step& step : plan.steps) {
    if (!std::ranges::binary_search(changing, &step)) step = {step.writer, step.reader};
  }
}

}  // namespace

Plan make_plan(const Node& writer, const Node& reader, ReaderKind kind) {
  Plan plan;
  Planner(plan, kind).resolve(writer, reader);
  mark_copies(plan);
  return plan;
}

}  // namespace millrace::avro::detail
