// Lists the commonest words that are not in a side file.

#include <fstream>
#include <millrace/millrace.hpp>
#include <set>

class TopWords {
 public:
  void setup(mr::TaskContext& task) { wanted_ = task.settings().get_int("top.words", 10); }

  void operator()(std::string_view word, auto& counts, auto& /*out*/) {
    top_.emplace(*counts.begin(), word);
    if (std::ssize(top_) > wanted_) top_.erase(std::prev(top_.end()));
  }

  void cleanup(auto& out) {
    for (const auto& [count, word] : top_) out.emit(word, count.value);
  }

 private:
  std::int64_t wanted_ = 0;
  std::set<std::pair<mr::Descending<std::int64_t>, std::string>> top_;
};

int main(int argc, char** argv) {
  return mr::run_tool(argc, argv, "<input> <output>", [](mr::Job& job, mr::Args args) {
    std::ifstream file(job.side_file("stop.txt"));
    const std::set<std::string, std::less<>> stop(std::istream_iterator<std::string>{file}, {});

    job.read(mr::lines(args[0]))
        .map<std::string_view>(mr::shared([stop](std::string_view line, auto& out) {
          for (const std::string_view word : mr::words(line)) {
            if (stop.contains(word)) {
              out.count("Words", "Stopped");
            } else {
              out.emit(word);
            }
          }
        }))
        .aggregate(mr::count)
        .reduce(TopWords())
        .write(mr::text(args[1]));
  });
}
