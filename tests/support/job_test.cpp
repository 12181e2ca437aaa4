#include "support/job_test.hpp"

#include <algorithm>
#include <array>

namespace millrace::test {

JobTest::JobTest() {
  set("millrace.tmp.dir", path("tmp"));
  set("millrace.threads", 2);
}

Outcome JobTest::run(const NamedJob& job, std::string_view input) {
  std::filesystem::remove_all(path("out"));
  Outcome outcome = Tool("<input> <output>", job).run(settings, {path(input), path("out")});
  counters_ = outcome.counters;
  EXPECT_THAT(list("tmp"), IsEmpty());
  EXPECT_THAT(list(""), Not(Contains(testing::StartsWith(".millrace"))));
  return outcome;
}

Strings JobTest::parts(const NamedJob& job, std::string_view input) {
  const Outcome outcome = run(job, input);
  EXPECT_EQ(outcome.exit_code, 0) << outcome.error;
  Strings contents;
  for (const std::string& name : list("out")) {
    if (name != "_SUCCESS") contents.push_back(read("out/" + name));
  }
  EXPECT_EQ(list("out").size(), contents.size() + 1);
  return contents;
}

std::string JobTest::output(const NamedJob& job, std::string_view input) {
  std::string joined;
  for (const std::string& part : parts(job, input)) joined += part;
  return joined;
}

std::string JobTest::failure(const NamedJob& job, std::string_view input) {
  const Outcome outcome = run(job, input);
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_FALSE(std::filesystem::exists(path("out")));
  return outcome.error;
}

void PrintTo(Mode mode, std::ostream* out) {
  constexpr std::array kNames = {"plain",       "one_thread", "many_threads",
                                 "tiny_memory", "odd_splits", "isolated"};
  *out << kNames.at(static_cast<std::size_t>(mode));
}

void EveryMode::use(Mode mode) {
  if (mode == Mode::one_thread) set("millrace.threads", 1);
  if (mode == Mode::many_threads) set("millrace.threads", 7);
  if (mode == Mode::tiny_memory) set("millrace.memory", "1m");
  if (mode == Mode::odd_splits) set_split_size(37);
  if (mode == Mode::isolated) set("millrace.isolate.tasks", "true");
}

INSTANTIATE_TEST_SUITE_P(Job, EveryMode,
                         testing::Values(Mode::plain, Mode::one_thread, Mode::many_threads,
                                         Mode::tiny_memory, Mode::odd_splits, Mode::isolated),
                         testing::PrintToStringParamName());

testing::AssertionResult same_text(std::string_view actual, std::string_view expected) {
  if (actual == expected) return testing::AssertionSuccess();
  const std::string_view same(actual.begin(), std::ranges::mismatch(actual, expected).in1);
  const std::size_t line = same.rfind('\n') + 1;
  return testing::AssertionFailure() << "line " << std::ranges::count(same, '\n') + 1 << " starts "
                                     << testing::PrintToString(actual.substr(line, 200)) << ", not "
                                     << testing::PrintToString(expected.substr(line, 200));
}

}  // namespace millrace::test
