#include <fstream>
#include <set>

#include "millrace/millrace.hpp"
#include "support/job_test.hpp"
#include "support/jobs.hpp"

namespace millrace::test {
namespace {

using std::string_view;
using Tasks = JobTest;

std::string numbers(int count) {
  std::string text;
  for (int number = 0; number < count; ++number) text += std::to_string(number) + '\n';
  return text;
}

// Emits the first and last number of its split, and fails if any between is out of turn.
class SplitSpan {
 public:
  void setup(TaskContext& task) { step_ = task.settings().get_int("test.step", 0); }
  void operator()(string_view line, auto& /*out*/) {
    const auto number = parse<std::int64_t>(line);
    if (first_ && number != last_ + step_) throw Error("out of turn");
    first_ = first_.value_or(number);
    last_ = number;
  }
  void cleanup(auto& out) {
    if (first_) out.emit(*first_, last_);
  }

 private:
  std::int64_t step_ = 0;
  std::optional<std::int64_t> first_;
  std::int64_t last_ = 0;
};

const NamedJob split_spans("split spans", [](Job& job, Args args) {
  job.read(lines(args[0])).map<std::int64_t, std::int64_t>(SplitSpan()).sort().write(text(args[1]));
});

TEST_P(EveryMode, AStatefulMapperSeesAllOfOneSplitInOrder) {
  write("in", numbers(100'000));
  set("test.step", 1);
  set_split_size(300'002);
  EXPECT_EQ(output(split_spans), "0\t51852\n51853\t99999\n");
}

class TopThree {
 public:
  void operator()(int key, auto& /*values*/, auto& /*out*/) {
    if (!top_.empty() && key <= top_.back()) throw Error("out of turn");
    top_.push_back(key);
    if (top_.size() > 3) top_.erase(top_.begin());
  }
  void cleanup(auto& out) { out.emit(out.partition(), top_); }

 private:
  std::vector<int> top_;
};

const NamedJob top_three("top three", [](Job& job, Args args) {
  job.read(lines(args[0]))
      .map<int>([](string_view line, auto& out) { out.emit(parse<int>(line)); })
      .reduce<std::size_t, std::vector<int>>(TopThree())
      .write(text(args[1]));
});

TEST_P(EveryMode, AStatefulReducerSeesAllOfOnePartitionInOrder) {
  write("in", numbers(GetParam() == Mode::odd_splits ? 3000 : 300'000));
  const std::string top = GetParam() == Mode::odd_splits ? "29" : "2999";
  EXPECT_EQ(output(top_three), "0\t" + top + "97," + top + "98," + top + "99\n");
  write("in", "4\n1\n0\n");
  set_reducers(3);
  EXPECT_THAT(parts(top_three), ElementsAre("0\t0\n", "1\t1,4\n", "2\t\n"));
}

const NamedJob filter_by_side_file("filter by side file", [](Job& job, Args args) {
  std::ifstream file(job.side_file("stop"));
  const std::set<std::string, std::less<>> stop(std::istream_iterator<std::string>{file}, {});
  job.read(lines(args[0]))
      .map<string_view, string_view>(shared([stop](string_view line, auto& out) {
        if (stop.contains(line)) {
          out.count("Words", "Stopped");
        } else {
          out.emit(line, out.input_file());
        }
      }))
      .reduce([](string_view word, auto& files, auto& out) {
        out.count("Words", "Letters", std::ssize(word));
        for (const string_view name : files) out.emit(word, name.substr(name.rfind('/')));
      })
      .write(text(args[1]));
});

TEST_P(EveryMode, SideFilesCountersAndTheInputFile) {
  write("in/a", "the\nfox\nthe\n");
  write("in/b", "fox\nof\n");
  EXPECT_THAT(failure(filter_by_side_file), HasSubstr("needs the side file stop"));
  set("tmpfiles", write("words.txt", "the of") + "#stop");
  EXPECT_EQ(output(filter_by_side_file), "fox\t/a\nfox\t/b\n");
  EXPECT_EQ(counter("Stopped", "Words"), 3);
  EXPECT_EQ(counter("Letters", "Words"), 3);
  EXPECT_EQ(counter("Map input records"), 5);
  EXPECT_EQ(counter("Map output records"), 2);
  EXPECT_EQ(counter("Bytes Read", "File Input Format Counters"), 19);
  EXPECT_EQ(counter("Bytes Written", "File Output Format Counters"), 14);
  set("mapreduce.job.counters.max", 0);
  EXPECT_THAT(failure(filter_by_side_file), HasSubstr("more than 0 counters"));
}

TEST_P(EveryMode, AnExceptionInAMapperNamesTheFirstBadLine) {
  write("in/a", numbers(10));
  write("in/b", numbers(5000) + "x\r\n" + numbers(5000) + "y\n");
  EXPECT_EQ(failure(top_three), path("in/b") + R"(:5001: "x" is not a whole number)");
}

TEST_F(Tasks, AThreadThatIsSpillingIsNotBlamedForAnothersError) {
  write("in", numbers(100'000) + "x\n" + numbers(10));
  set("millrace.memory", "1m");
  for (int round = 0; round < 50; ++round) {
    ASSERT_EQ(failure(top_three), path("in") + R"(:100001: "x" is not a whole number)");
  }
}

TEST_F(Tasks, LinesOfCompressedFilesAreNamedToo) {
  write("plain", numbers(50'000) + "x\n" + numbers(10));
  set("millrace.memory", "1m");
  for (const std::string codec : {"gzip", "bzip2"}) {
    set("mapreduce.output.fileoutputformat.compress", "true");
    set("mapreduce.output.fileoutputformat.compress.codec", codec);
    const std::string file =
        write(codec == "gzip" ? "in.gz" : "in.bz2", output(copy_lines, "plain"));
    set_split_size(9000);
    EXPECT_THAT(failure(top_three, file), testing::StartsWith(file + ":50001: "));
  }
}

const NamedJob walks_twice("walks twice", [](Job& job, Args args) {
  job.read(lines(args[0]))
      .map<std::pair<string_view, int>, int>(
          [](string_view line, auto& out) { out.emit({line, 1}, 1); })
      .reduce([](const auto& key, auto& values, auto& out) {
        for (const int value : values) out.emit(key, value);
        for (const int value : values) out.emit(key, value);
      })
      .write(text(args[1]));
});

TEST_P(EveryMode, AnExceptionInAReducerNamesTheKey) {
  write("in", "b\na\n");
  EXPECT_EQ(
      failure(walks_twice),
      R"(reducing the key "a, 1" of partition 0: a reducer's values are streamed, and can be walked only once)");
}

// Each round reads the output of the one before, and the driver stops when a counter says so.
const NamedJob halve("halve", [](Job& job, Args args) {
  job.read(lines(args[0]))
      .map<int>([](string_view line, auto& out) {
        out.emit(parse<int>(line) / 2);
        out.count("Halving", "Left", parse<int>(line) / 2);
      })
      .sort()
      .write(text(args[1]));
});

TEST_P(EveryMode, ADriverLoopsWhileItsTasksDoNot) {
  int rounds = 0;
  const Tool tool("<input>", [&](Driver& driver, Args args) {
    for (std::string input = args[0];; input += "+") {
      ++rounds;
      if (driver.run(halve, {input, input + "+"}).get("Halving", "Left") == 0) return 42;
    }
  });
  const Outcome outcome = tool.run(settings, {write("in", "5\n2\n")});
  EXPECT_EQ(outcome.exit_code, 42) << outcome.error;
  EXPECT_EQ(rounds, 3);
  EXPECT_EQ(outcome.counters.get("Halving", "Left"), 4);
  EXPECT_EQ(read("in++/part-r-00000"), "0\n1\n");
}

TEST_F(Tasks, ArgumentsAreCountedAgainstTheUsage) {
  const auto code = [](const char* usage, const Strings& args) {
    return Tool(usage, [](Driver&, Args) { return 0; }).run({}, args).exit_code;
  };
  EXPECT_EQ(code("<input path> OUT [limit]\nMore words.", {"a"}), 2);
  EXPECT_EQ(code("<input path> OUT [limit]\nMore words.", {"a", "b"}), 0);
  EXPECT_EQ(code("<input path> OUT [limit]\nMore words.", {"a", "b", "c"}), 0);
  EXPECT_EQ(code("<input path> OUT [limit]\nMore words.", {"a", "b", "c", "d"}), 2);
  EXPECT_EQ(code("<input>...", {"a", "b", "c", "d"}), 0);
}

TEST_F(Tasks, BadSettingsAreNamed) {
  write("in", "a\n");
  const Settings good = settings;
  for (const auto& [key, value] : std::to_array<std::pair<const char*, const char*>>({
           {"millrace.memory", "512"},
           {"millrace.threads", "0"},
           {"mapreduce.job.reduces", "0"},
           {"mapreduce.framework.name", "tez"},
           {"fs.defaultFS", "gopher://x"},
       })) {
    settings = good;
    set(key, value);
    EXPECT_THAT(failure(count_words), testing::StartsWith(key));
  }
}

}  // namespace
}  // namespace millrace::test
