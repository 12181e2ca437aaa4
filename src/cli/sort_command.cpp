#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/sort_key.hpp"
#include "millrace/millrace.hpp"

namespace millrace::cli {
namespace {

constexpr auto kUsage = R"([-k KEY]... [-t CHAR] [-n] [-r] <input> <output>
Sorts lines by their bytes into <output>/part-r-00000, as `LC_ALL=C sort -s` does.
Lines whose keys are equal stay in input order.

Options:
  -k F[.C][bnr][,F[.C][bnr]]  Sort by the fields (and characters) in this range, counted from 1.
  -t CHAR                     Fields end at CHAR, not where blanks begin. \t is a tab.
  -n                          Compare as decimal numbers.
  -r                          Reverse the order.)";

struct SortRequest {
  SortKey key;
  std::string input;
  std::string output;
};

char parse_separator(std::string_view text) {
  if (text == "\\t") return '\t';
  if (text.size() != 1) throw UsageError(fmt::format("-t takes one character, not \"{}\"", text));
  return text.front();
}

SortRequest parse_request(Args args) {
  std::vector<std::string> words{"sort"};
  words.insert(words.end(), args.begin(), args.end());
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  const int argc = static_cast<int>(words.size());

  std::vector<std::string> specs;
  std::optional<char> separator;
  SortKey::Order order;
  optind = 0;
  for (int flag = 0; (flag = getopt(argc, argv.data(), ":k:t:nrs")) != -1;) {
    if (flag == 'k') specs.emplace_back(optarg);
    if (flag == 't') separator = parse_separator(optarg);
    order.numeric |= flag == 'n';
    order.reverse |= flag == 'r';
    if (flag == ':') throw UsageError(fmt::format("-{:c} needs a value", optopt));
    if (flag == '?') {
      throw UsageError(fmt::format("sort has no option -{:c}; generic options come first", optopt));
    }
  }
  const auto paths = std::span(argv).subspan(static_cast<std::size_t>(optind));
  if (argc - optind != 2) throw UsageError("sort takes one input and one output");
  return {SortKey(specs, separator, order), paths[0], paths[1]};
}

const NamedJob sort_job("millrace sort", [](Job& job, Args args) {
  using std::string_view;
  const SortRequest request = parse_request(args);
  if (request.key.is_whole_line()) {
    job.read(lines(request.input))
        .map<string_view>([](string_view line, auto& out) { out.emit(line); })
        .sort()
        .write(text(request.output));
    return;
  }
  job.read(lines(request.input))
      .map<string_view, string_view>(shared([key = request.key](string_view line, auto& out) {
        thread_local std::string scratch;
        out.emit(key.of(line, scratch), line);
      }))
      .reduce<string_view>([](string_view /*key*/, auto& equal_lines, auto& out) {
        for (const string_view line : equal_lines) out.emit(line);
      })
      .write(text(request.output));
});

}  // namespace

Tool sort_command() { return {kUsage, sort_job}; }

}  // namespace millrace::cli
