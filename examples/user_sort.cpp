// Keeps the users of Beijing and Shanghai, youngest first. Users of one age stay in input order.

#include <millrace/millrace.hpp>

int main(int argc, char** argv) {
  return mr::run_tool(argc, argv, "<input> <output>", [](mr::Job& job, mr::Args args) {
    job.read(mr::lines(args[0]))
        .map<int, std::string_view>([](std::string_view line, auto& out) {
          if (mr::is_blank(line)) return;
          const auto [id, name, age, phone, address, date] = mr::split<6>(line, ',');
          const int years = mr::parse<int>(age);
          if (address == "Beijing" || address == "Shanghai") out.emit(years, line);
        })
        .reduce<std::string_view>([](int /*age*/, auto& users, auto& out) {
          for (const std::string_view user : users) out.emit(user);
        })
        .write(mr::text(args[1]));
  });
}
