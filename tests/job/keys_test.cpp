#include <strings.h>

#include "millrace/millrace.hpp"
#include "support/job_test.hpp"
#include "support/jobs.hpp"

namespace {

// Not an aggregate, and not default-constructible.
class Version {
 public:
  Version(int major, int minor) : parts_(major, minor) {}
  [[nodiscard]] std::pair<int, int> parts() const { return parts_; }

 private:
  std::pair<int, int> parts_;
};

}  // namespace

template <>
struct millrace::Encoding<Version> {
  static std::pair<int, int> encode(const Version& version) { return version.parts(); }
  static Version decode(std::pair<int, int> parts) { return {parts.first, parts.second}; }
};

template <>
struct millrace::TextForm<Version> {
  static void write(TextWriter& out, const Version& version) {
    out << "v" << version.parts().first << '.' << version.parts().second;
  }
};

namespace millrace::test {
namespace {

using std::string_view;

const NamedJob newest_first("newest first", [](Job& job, Args args) {
  job.read(lines(args[0]))
      .map<Descending<Version>>([](string_view line, auto& out) {
        const auto [major, minor] = split<2>(line, '.');
        out.emit(Version(parse<int>(major), parse<int>(minor)));
      })
      .aggregate(count)
      .write(text(args[1]));
});

TEST_P(EveryMode, ATypeBringsItsOwnBytesOrderAndText) {
  write("in", "1.9\n1.10\n0.3\n1.9\n");
  EXPECT_EQ(output(newest_first), "v1.10\t1\nv1.9\t2\nv0.3\t1\n");
}

struct Place {
  std::optional<string_view> city;
  Descending<string_view> street;
};
struct Visit {
  Place place;
  std::vector<double> scores;
};

const NamedJob nested("nested", [](Job& job, Args args) {
  job.read(lines(args[0]))
      .map<Visit, std::optional<int>>([](string_view line, auto& out) {
        const auto [city, street, score] = split<3>(line, ',');
        const Place place{city.empty() ? std::nullopt : std::optional(city), street};
        out.emit({place, {parse<double>(score), 1}},
                 city == "Oslo" ? std::optional(7) : std::nullopt);
      })
      .sort()
      .write(text(args[1]));
});

TEST_P(EveryMode, NestedStructsSortFieldByField) {
  write("in", "Oslo,a,1\nOslo,b,2\n,z,0\nOslo,b,-2.5\nBern,a,1\n");
  EXPECT_EQ(output(nested),
            "\tz\t0.0,1.0\nBern\ta\t1.0,1.0\nOslo\tb\t-2.5,1.0\t7\nOslo\tb\t2.0,1.0\t7\nOslo\ta\t1."
            "0,1.0\t7\n");
}

TEST_P(EveryMode, PartsHoldTheKeysThatHadoopPutsThere) {
  write("in", "hello a b c d e f g é\n");
  set_reducers(7);
  EXPECT_THAT(parts(count_words), ElementsAre("f\t1\né\t1\n", "g\t1\n", "a\t1\n", "b\t1\n",
                                              "c\t1\n", "d\t1\nhello\t1\n", "e\t1\n"));
}

const NamedJob by_length("by length", [](Job& job, Args args) {
  job.read(lines(args[0]))
      .map<std::string>([](string_view line, auto& out) { out.emit(line); })
      .partition_by(
          [](const std::string& key, std::size_t) { return static_cast<int>(key.size()) - 1; })
      .write(text(args[1]));
});

TEST_P(EveryMode, CustomPartitioner) {
  write("in", "bb\nz\naa\ny\n");
  set_reducers(3);
  EXPECT_THAT(parts(by_length), ElementsAre("y\nz\n", "aa\nbb\n", ""));
  write("in", "a\n\n");
  EXPECT_EQ(failure(by_length),
            path("in:2: the partitioner gave -1, but the partitions are 0 to 2"));
}

const NamedJob ignoring_case("ignoring case", [](Job& job, Args args) {
  job.read(key_value_lines(args[0]))
      .map<std::string, string_view>(
          [](KeyValue line, auto& out) { out.emit(line.key, line.value); })
      .sort_by([](const std::string& a, const std::string& b) {
        return strcasecmp(a.c_str(), b.c_str()) < 0;
      })
      .combine([](std::string earlier, const std::string& later) { return earlier += later; })
      .write(text(args[1]));
});

TEST_P(EveryMode, KeysThatTieUnderACustomComparisonAreOneKey) {
  write("in", "b\t1\nA\t2\nB\t3\na\t4\nb\t5\nC\t6\n");
  EXPECT_EQ(output(ignoring_case), "A\t24\nb\t135\nC\t6\n");
}

struct Reading {
  int year;
  Descending<int> temperature;
};

const NamedJob two_hottest("two hottest", [](Job& job, Args args) {
  job.read(lines(args[0]))
      .map<Reading, string_view>([](string_view line, auto& out) {
        const auto [year, temperature, place] = split<3>(line, ' ');
        out.emit({parse<int>(year), parse<int>(temperature)}, place);
      })
      .group_by<1>()
      .reduce([](const Reading& /*hottest*/, auto& places, auto& out) {
        int left = 2;
        for (const string_view place : places) {
          out.emit(places.key(), place);
          if (--left == 0) break;
        }
      })
      .write(text(args[1]));
});

TEST_P(EveryMode, SecondarySort) {
  write("in", "1950 5 a\n1949 7 b\n1950 22 c\n1950 5 d\n1949 -3 e\n1950 -11 f\n1951 0 g\n");
  set_reducers(2);
  EXPECT_THAT(parts(two_hottest),
              ElementsAre("1950\t22\tc\n1950\t5\ta\n", "1949\t7\tb\n1949\t-3\te\n1951\t0\tg\n"));
  EXPECT_EQ(counter("Reduce input groups"), 3);
  EXPECT_EQ(counter("Reduce input records"), 7);
}

}  // namespace
}  // namespace millrace::test
