// Halves numbers, a job for each round, until all are zero.

#include <iostream>
#include <millrace/millrace.hpp>

const mr::NamedJob halve("halve", [](mr::Job& job, mr::Args args) {
  job.read(mr::lines(args[0]))
      .map<int>([](std::string_view line, auto& out) {
        const int half = mr::parse<int>(line) / 2;
        if (half != 0) out.count("Numbers", "Left");
        out.emit(half);
      })
      .write(mr::text(args[1]));
});

int main(int argc, char** argv) {
  const mr::Tool tool("<input> <folder>", [](mr::Driver& driver, mr::Args args) {
    std::string input = args[0];
    for (int round = 1;; ++round) {
      const std::string output = args[1] + "/round-" + std::to_string(round);
      if (driver.run(halve, {input, output}).get("Numbers", "Left") == 0) {
        std::cout << round << " rounds\n";
        return 0;
      }
      input = output;
    }
  });
  return tool.main(argc, argv);
}
