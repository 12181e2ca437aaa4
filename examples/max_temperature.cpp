// Finds each year's highest temperature, in tenths of a degree, in NOAA's fixed-width records.

#include <millrace/millrace.hpp>

namespace {

constexpr std::size_t kYear = 15;
constexpr std::size_t kTemperature = 87;
constexpr std::size_t kQuality = 92;
constexpr int kMissing = 9999;

int parse_temperature(std::string_view text) {
  if (text[0] != '+' && text[0] != '-') {
    throw mr::Error("the temperature \"" + std::string(text) + "\" has no sign");
  }
  return mr::parse<int>(text);
}

bool is_trusted(char quality) {
  return quality == '0' || quality == '1' || quality == '4' || quality == '5' || quality == '9';
}

constexpr auto map_reading = [](std::string_view line, auto& out) {
  if (mr::is_blank(line)) return;
  if (line.size() <= kQuality) throw mr::Error("the line is too short for a weather record");

  const int temperature = parse_temperature(line.substr(kTemperature, 5));
  if (temperature == kMissing) {
    out.count("Temperature", "Missing");
  } else if (!is_trusted(line[kQuality])) {
    out.count("Temperature", "Poor quality");
  } else {
    out.emit(line.substr(kYear, 4), temperature);
  }
};

}  // namespace

int main(int argc, char** argv) {
  return mr::run_tool(argc, argv, "<input> <output>", [](mr::Job& job, mr::Args args) {
    job.read(mr::lines(args[0]))
        .map<std::string_view, int>(map_reading)
        .aggregate(mr::max)
        .write(mr::text(args[1]));
  });
}
