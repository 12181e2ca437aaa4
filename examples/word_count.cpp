// Counts the words of text files.

#include <millrace/millrace.hpp>

int main(int argc, char** argv) {
  return mr::run_tool(argc, argv, "<input> <output>", [](mr::Job& job, mr::Args args) {
    job.read(mr::lines(args[0]))
        .map<std::string_view, std::int64_t>([](std::string_view line, auto& out) {
          for (const std::string_view word : mr::words(line)) out.emit(word, 1);
        })
        .aggregate(mr::sum)
        .write(mr::text(args[1]));
  });
}
