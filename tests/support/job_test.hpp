#pragma once

#include "millrace/runner/tool.hpp"
#include "support/sandbox.hpp"

namespace millrace::test {

/// Runs jobs from "in" to "out" in the sandbox.
class JobTest : public Sandbox {
 protected:
  JobTest();

  /// Replaces any earlier output. `input` is a name in the sandbox.
  Outcome run(const NamedJob& job, std::string_view input = "in");
  /// Expects success, and returns the contents of the part files.
  Strings parts(const NamedJob& job, std::string_view input = "in");
  /// The same, joined.
  std::string output(const NamedJob& job, std::string_view input = "in");
  /// Expects a failure that leaves nothing behind, and returns its message.
  std::string failure(const NamedJob& job, std::string_view input = "in");

  /// Of the last run.
  [[nodiscard]] std::int64_t counter(std::string_view name,
                                     std::string_view group = "Map-Reduce Framework") const {
    return counters_.get(group, name);
  }

  void set(std::string_view key, std::string_view value) { settings.set(key, value); }
  void set(std::string_view key, std::size_t value) { settings.set(key, std::to_string(value)); }
  void set_reducers(std::size_t count) { set("mapreduce.job.reduces", count); }
  void set_split_size(std::size_t size) {
    set("mapreduce.input.fileinputformat.split.maxsize", size);
  }

  Settings settings;

 private:
  Counters counters_;
};

/// A way to run a job that must not change its answer.
enum class Mode : std::uint8_t {
  plain,
  one_thread,
  many_threads,
  tiny_memory,
  odd_splits,
  isolated
};
void PrintTo(Mode mode, std::ostream* out);

/// Every test of this kind runs in every mode.
class EveryMode : public JobTest, public testing::WithParamInterface<Mode> {
 protected:
  EveryMode() { use(GetParam()); }

 private:
  void use(Mode mode);
};

/// Large texts make useless failure messages; this shows the first line that differs.
testing::AssertionResult same_text(std::string_view actual, std::string_view expected);

}  // namespace millrace::test
