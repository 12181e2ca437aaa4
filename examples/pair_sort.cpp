// Sorts lines of a word and a number: by word, and then from the largest number down.

#include <millrace/millrace.hpp>

struct Pair {
  std::string_view word;
  mr::Descending<std::int64_t> number;
};

int main(int argc, char** argv) {
  return mr::run_tool(argc, argv, "<input> <output>", [](mr::Job& job, mr::Args args) {
    job.read(mr::lines(args[0]))
        .map<Pair>([](std::string_view line, auto& out) {
          if (mr::is_blank(line)) return;
          const auto [word, number] = mr::words<2>(line);
          out.emit({word, mr::parse<std::int64_t>(number)});
        })
        .sort()
        .write(mr::text(args[1]));
  });
}
