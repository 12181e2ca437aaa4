#include "support/jobs.hpp"

#include "millrace/millrace.hpp"

namespace millrace::test {

using std::string_view;

const NamedJob bracket_lines("bracket lines", [](Job& job, Args args) {
  job.read(lines(args[0]))
      .map<std::string>(
          [](string_view line, auto& out) { out.emit('[' + std::string(line) + ']'); })
      .write(text(args[1]));
});

const NamedJob copy_lines("copy lines", [](Job& job, Args args) {
  job.read(lines(args[0]))
      .map<string_view>([](string_view line, auto& out) { out.emit(line); })
      .write(text(args[1]));
});

const NamedJob number_lines("number lines", [](Job& job, Args args) {
  job.read(lines(args[0]))
      .map<std::uint64_t, string_view>(
          [](string_view line, auto& out) { out.emit(out.offset(), line); })
      .write(text(args[1]));
});

const NamedJob sort_lines("sort lines", [](Job& job, Args args) {
  job.read(lines(args[0]))
      .map<string_view>([](string_view line, auto& out) { out.emit(line); })
      .sort()
      .write(text(args[1]));
});

const NamedJob count_words("count words", [](Job& job, Args args) {
  job.read(lines(args[0]))
      .map<string_view, std::int64_t>([](string_view line, auto& out) {
        for (const string_view word : words(line)) out.emit(word, 1);
      })
      .aggregate(sum)
      .write(text(args[1]));
});

}  // namespace millrace::test
