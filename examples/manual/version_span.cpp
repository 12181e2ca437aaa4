// Finds the first and last day on which each version was seen, from lines of version, tab and day.

#include <millrace/millrace.hpp>

class Version {
 public:
  explicit Version(std::array<int, 2> parts) : parts_(parts) {}
  [[nodiscard]] std::array<int, 2> parts() const { return parts_; }

 private:
  std::array<int, 2> parts_;
};

template <>
struct millrace::Encoding<Version> {
  static std::array<int, 2> encode(const Version& version) { return version.parts(); }
  static Version decode(std::array<int, 2> parts) { return Version(parts); }
};

template <>
struct millrace::TextForm<Version> {
  static void write(mr::TextWriter& out, const Version& version) {
    out << version.parts()[0] << '.' << version.parts()[1];
  }
};

struct FirstAndLast {
  using State = std::pair<std::string, std::string>;

  static State start(std::string_view day) { return State(day, day); }
  static void merge(State& earlier, const State& later) { earlier.second = later.second; }
};

int main(int argc, char** argv) {
  return mr::run_tool(argc, argv, "<input> <output>", [](mr::Job& job, mr::Args args) {
    job.read(mr::key_value_lines(args[0]))
        .map<Version, std::string_view>([](mr::KeyValue line, auto& out) {
          const auto [major, minor] = mr::split<2>(line.key, '.');
          out.emit(Version({mr::parse<int>(major), mr::parse<int>(minor)}), line.value);
        })
        .aggregate(FirstAndLast())
        .write(mr::text(args[1]));
  });
}
