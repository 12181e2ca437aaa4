#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "millrace/runner/tool.hpp"

namespace millrace {
namespace {

struct Registry {
  std::mutex mutex;
  std::vector<const NamedJob*> jobs;
};

Registry& registry() {
  static Registry instance;
  return instance;
}

}  // namespace

void NamedJob::enrol() {
  const std::scoped_lock lock(registry().mutex);
  registry().jobs.push_back(this);
}

NamedJob::~NamedJob() {
  const std::scoped_lock lock(registry().mutex);
  std::erase(registry().jobs, this);
}

const NamedJob& NamedJob::find(std::string_view name) {
  const std::scoped_lock lock(registry().mutex);
  const auto& jobs = registry().jobs;
  const auto count = std::ranges::count(jobs, name, &NamedJob::name);
  if (count != 1) {
    throw Error(fmt::format(
        "{} jobs are named {}; define each NamedJob at namespace scope, with a name of its own",
        count, name));
  }
  return **std::ranges::find(jobs, name, &NamedJob::name);
}

}  // namespace millrace
