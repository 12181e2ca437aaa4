// Lists each station's two hottest days, from lines of station, date and temperature.

#include <millrace/millrace.hpp>

struct Reading {
  std::string_view station;
  mr::Descending<double> degrees;
};

int main(int argc, char** argv) {
  return mr::run_tool(argc, argv, "<input> <output>", [](mr::Job& job, mr::Args args) {
    job.read(mr::lines(args[0]))
        .map<Reading, std::string_view>([](std::string_view line, auto& out) {
          const auto [station, date, degrees] = mr::split<3>(line, ',');
          out.emit({station, mr::parse<double>(degrees)}, date);
        })
        .group_by<1>()
        .reduce([](const Reading& /*hottest*/, auto& dates, auto& out) {
          int rank = 0;
          for (const std::string_view date : dates) {
            out.emit(dates.key(), date);
            if (++rank == 2) break;
          }
        })
        .write(mr::text(args[1]));
  });
}
