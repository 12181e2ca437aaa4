#include "avro/resolve/explain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "avro/schema/nesting.hpp"

namespace millrace::avro::detail {
namespace {

using Action = Step::Action;

class Explainer {
 public:
  void visit(const Step& step, const std::string& path) {
    if (step.action == Action::fail) result.problems.push_back(at_field(path, step.problem));
    if (step.action == Action::map_symbol) visit_symbols(step, path);
    if (step.action == Action::record && seen_.insert(&step).second) visit_record(step, path);
    const bool is_leaf = step.action == Action::copy || step.action == Action::to_real;
    if (is_leaf && step.writer->type != step.reader->type) {
      note(path, fmt::format("{} is read as {}", step.writer->name, step.reader->name));
    }
    for (const Step* inner : step.steps) visit(*inner, path);
  }

  Explanation result;

 private:
  void note(std::string_view path, std::string_view change) {
    result.changes.push_back(at_field(path, change));
  }

  void visit_symbols(const Step& step, const std::string& path) {
    for (std::size_t symbol = 0; symbol < step.targets.size(); ++symbol) {
      const std::string& name = step.writer->symbols[symbol];
      if (step.targets[symbol] == Step::kNoTarget) {
        result.problems.push_back(at_field(path, missing_symbol(step, symbol)));
      } else if (const std::string& target = step.reader->symbols[step.targets[symbol]];
                 target != name) {
        note(path, fmt::format("the symbol {} is read as {}", name, target));
      }
    }
  }

  void visit_record(const Step& step, const std::string& path) {
    const Nesting nesting(depth_);
    const auto within = [&](const Field& field) {
      return path.empty() ? field.name : path + '.' + field.name;
    };
    std::vector<bool> used(step.writer->fields.size());
    for (const auto& [field, source, inner] : step.fields) {
      if (source) {
        used[*source] = true;
        const std::string& written = step.writer->fields[*source].name;
        if (written != field->name)
          note(within(*field), fmt::format("it is read from {}", written));
      }
      if (inner != nullptr) {
        visit(*inner, within(*field));
      } else {
        note(within(*field),
             fmt::format("it takes its default, {}", field->default_json.value_or("")));
      }
    }
    for (std::size_t source = 0; source < used.size(); ++source) {
      if (!used[source]) note(within(step.writer->fields[source]), "it is skipped");
    }
  }

  std::set<const Step*> seen_;  // Records may be recursive.
  int depth_ = 0;
};

}  // namespace

Explanation explain(const Plan& plan) {
  Explainer explainer;
  explainer.visit(plan.steps.front(), "");
  return std::move(explainer.result);
}

std::string at_field(std::string_view path, std::string_view sentence) {
  return path.empty() ? std::string(sentence) : fmt::format("field {}: {}", path, sentence);
}

std::string missing_symbol(const Step& step, std::size_t symbol) {
  return fmt::format("the reader's enum {} has no symbol {}, and no default", step.reader->name,
                     step.writer->symbols[symbol]);
}

}  // namespace millrace::avro::detail
