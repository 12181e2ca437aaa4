#include <sys/stat.h>

#include "millrace/millrace.hpp"
#include "support/job_test.hpp"
#include "support/jobs.hpp"

namespace millrace::test {
namespace {

using namespace std::string_literals;
using std::string_view;
using TextInput = JobTest;

TEST_P(EveryMode, AllLineEndsAndOffsets) {
  write("in", "a\rb\r\nc\n\nd");
  EXPECT_EQ(output(number_lines), "0\ta\n2\tb\n5\tc\n7\t\n8\td\n");
}

TEST_P(EveryMode, ByteOrderMarkIsRemovedAtTheStartOnly) {
  write("in", "\xef\xbb\xbfx\n\xef\xbb\xbfy\n");
  EXPECT_EQ(output(number_lines), "0\tx\n5\t\xef\xbb\xbfy\n");
}

TEST_P(EveryMode, EmptyInputStillMakesEveryPart) {
  write("in", "");
  EXPECT_THAT(parts(copy_lines), ElementsAre(""));
  EXPECT_THAT(list("out"), ElementsAre("_SUCCESS", "part-m-00000"));
  std::filesystem::create_directory(path("none"));
  set_reducers(2);
  EXPECT_THAT(parts(count_words, "none"), ElementsAre("", ""));
  EXPECT_THAT(list("out"), ElementsAre("_SUCCESS", "part-r-00000", "part-r-00001"));
}

std::string model_of_lines(string_view text, string_view delimiter) {
  std::string result;
  while (!text.empty()) {
    const string_view line =
        text.substr(0, delimiter.empty() ? text.find_first_of("\r\n") : text.find(delimiter));
    result.append("[").append(line).append("]\n");
    text.remove_prefix(line.size());
    const std::size_t terminator = text.starts_with("\r\n") ? 2 : 1;
    text.remove_prefix(std::min(text.size(), delimiter.empty() ? terminator : delimiter.size()));
  }
  return result;
}

TEST_F(TextInput, EveryLineIsReadOnceWhereverSplitsAndChunksFall) {
  Random random(5);
  set("millrace.memory", "1m");
  for (int round = 0; round < 200; ++round) {
    const bool large = round % 4 == 0;
    const string_view delimiter = random.one_of({"", "", "b", "ab", "\r\n", "aa", "aba", "a\nb"});
    std::string text = random.text(random.below(large ? 70'000 : 40), "aab\r\n");
    if (large) text.insert(random.below(text.size()), random.below(60'000), 'x');
    write("in", text);
    set("textinputformat.record.delimiter", delimiter);
    set_split_size(large ? 3000 + random.below(80'000) : 1 + random.below(9));
    ASSERT_TRUE(same_text(output(bracket_lines), model_of_lines(text, delimiter))) << round;
  }
}

TEST_F(TextInput, ALineThatStartsAtTheEndOfASplitBelongsToIt) {
  write("in", "aaa\nbbb\nccc\nddd\n");
  set_split_size(8);
  EXPECT_THAT(parts(copy_lines), ElementsAre("aaa\nbbb\nccc\n", "ddd\n"));
}

TEST_F(TextInput, Utf16IsRefused) {
  for (const std::string& text : {"\xff\xfe"s + "a\0"s, "\xfe\xff\0a"s, "a\0 \0b\0\r\0\n\0"s}) {
    write("in", text);
    EXPECT_THAT(failure(count_words), HasSubstr(path("in: the file is UTF-16")));
  }
}

TEST_F(TextInput, LinesAtTheLengthLimitAreSkippedAndCounted) {
  write("in", "abc\nabcd\nabc\r\nab\n");
  set("mapreduce.input.linerecordreader.line.maxlength", 5);
  EXPECT_EQ(output(copy_lines), "abc\nab\n");
  EXPECT_EQ(counter("Lines skipped as too long", "File Input Format Counters"), 2);
}

const NamedJob swap_fields("swap fields", [](Job& job, Args args) {
  job.read(key_value_lines(args[0]))
      .map<string_view, string_view>(
          [](KeyValue line, auto& out) { out.emit(line.value, line.key); })
      .write(text(args[1]));
});

TEST_P(EveryMode, KeyValueLines) {
  write("in", "a\tb\tc\nalone\nx,y\n");
  EXPECT_EQ(output(swap_fields), "b\tc\ta\n\talone\n\tx,y\n");
  set("key.value.separator.in.input.line", ",;");
  set("mapred.textoutputformat.separator", "<-");
  EXPECT_EQ(output(swap_fields), "<-a\tb\tc\n<-alone\ny<-x\n");
}

const NamedJob copy_n_lines("copy n lines", [](Job& job, Args args) {
  job.read(n_lines(args[0]))
      .map<string_view>([](string_view line, auto& out) { out.emit(line); })
      .write(text(args[1]));
});

TEST_P(EveryMode, NLinesNeverCrossFiles) {
  write("in/a", "\nb\r\nc");
  write("in/b", "\xef\xbb\xbf"s + "d\ne\n");
  write("in/c", "");
  EXPECT_THAT(parts(copy_n_lines), ElementsAre("\n", "b\n", "c\n", "d\n", "e\n"));
  set("mapreduce.input.lineinputformat.linespermap", 2);
  EXPECT_THAT(parts(copy_n_lines), ElementsAre("\nb\n", "c\n", "d\ne\n"));
}

class InputPaths : public JobTest {
 protected:
  InputPaths() {
    for (const char* name :
         {"d/a1", "d/a2", "d/b1", "d/_log", "d/.swap", "e/sub/x", "e/y", "_h/z", "s/a*"}) {
      write(name, name + " "s);
    }
    set("textinputformat.record.delimiter", " ");
  }
  std::string found(string_view pattern) {
    std::string names = output(copy_lines, pattern);
    std::ranges::replace(names, '\n', ' ');
    return names;
  }
};

TEST_F(InputPaths, FoldersGlobsAndLists) {
  EXPECT_EQ(found("d"), "d/a1 d/a2 d/b1 ");
  EXPECT_EQ(found("d/*"), "d/a1 d/a2 d/b1 ");
  EXPECT_EQ(found("?/[!a]1"), "d/b1 ");
  EXPECT_EQ(found("d/[^b][2-9]"), "d/a2 ");
  EXPECT_EQ(found("{e/y,d/{b1,a1,missing},d/a1}"), "d/a1 d/b1 e/y ");
  EXPECT_EQ(found("s/a\\*"), "s/a* ");
  EXPECT_EQ(found("_h/z"), "_h/z ");
  EXPECT_EQ(found("e/y," + path("d/a1") + ",file://" + path("e/y")), "e/y d/a1 e/y ");
}

TEST_F(InputPaths, Subfolders) {
  EXPECT_THAT(failure(copy_lines, "e"), HasSubstr("holds the folder " + path("e/sub")));
  set("mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs", "true");
  EXPECT_EQ(found("e"), "e/y ");
  set("mapred.input.dir.recursive", "true");
  EXPECT_EQ(found("e"), "e/sub/x e/y ");
}

TEST_F(InputPaths, WhatCannotBeReadIsAnError) {
  EXPECT_EQ(failure(copy_lines, "none"), "Input path does not exist: " + path("none"));
  EXPECT_THAT(failure(copy_lines, "d/_log"), HasSubstr("are hidden"));
  EXPECT_THAT(failure(copy_lines, "d/x*"), HasSubstr("matches 0 files"));
  EXPECT_THAT(failure(copy_lines, "d/{a"), HasSubstr("unclosed {"));
  mkfifo(path("pipe").c_str(), 0600);
  EXPECT_THAT(failure(copy_lines, "pipe"), HasSubstr("not a regular file"));
  std::filesystem::create_symlink("nowhere", path("d/link"));
  EXPECT_THAT(failure(copy_lines, "d"), HasSubstr("d/link is not a regular file"));
}

TEST_F(TextInput, HadoopsOwnFilesGiveHadoopsCounts) {
  if (!exists(outside_data())) GTEST_SKIP() << "there is no outside data";
  struct Known {
    const char* file;
    std::int64_t records;
    std::int64_t bytes;
  };
  for (const auto& [file, records, bytes] : std::to_array<Known>({
           {"ncdc/all/1901.gz", 6565, 881'625},
           {"text/1400-8.txt", 20'409, 992'933},
           {"text/blockEndingInCR.txt.bz2", 41'052, 859'044},
           {"text/recordSpanningMultipleSplits.txt", 4, 142},
           {"text/recordSpanningMultipleSplits.txt.bz2", 4, 500'238},
           {"text/concat.gz", 6, 82},
           {"text/concat.bz2", 6, 85},
           {"text/testCompressThenConcat.txt.gz", 84, 5262},
           {"text/testConcatThenCompress.txt.bz2", 84, 5262},
       })) {
    const std::filesystem::path input = outside_data() / "hadoop" / file;
    for (const std::size_t splits : {1U, 2U, 9U, 31U}) {
      set_split_size((file_size(input) / splits) + 1);
      EXPECT_EQ(std::ssize(output(copy_lines, input.string())), bytes + records) << file << splits;
      EXPECT_EQ(counter("Map input records"), records) << file << splits;
    }
  }
  EXPECT_THAT(output(number_lines, (outside_data() / "hadoop/text/testBOM.txt").string()),
              testing::MatchesRegex("0\tBOM.*\n34\tBOM.*\n"));
}

}  // namespace
}  // namespace millrace::test
