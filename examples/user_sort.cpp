// Keeps the users of Beijing and Shanghai, youngest first. Users of one age stay in input order.

#include <millrace/millrace.hpp>

namespace {

// People type cities in any letter case, and spreadsheets may add spaces or quotes.
bool is_wanted(std::string_view city) {
  const auto is_padding = [](char byte) { return byte == ' ' || byte == '"'; };
  while (!city.empty() && is_padding(city.front())) city.remove_prefix(1);
  while (!city.empty() && is_padding(city.back())) city.remove_suffix(1);
  const auto is = [&](std::string_view name) {
    return std::ranges::equal(city, name, {}, [](char byte) { return byte | ('a' - 'A'); });
  };
  return is("beijing") || is("shanghai");
}

}  // namespace

int main(int argc, char** argv) {
  return mr::run_tool(argc, argv, "<input> <output>", [](mr::Job& job, mr::Args args) {
    job.read(mr::lines(args[0]))
        .map<int, std::string_view>([](std::string_view line, auto& out) {
          if (mr::is_blank(line)) return;
          const auto [id, name, age, phone, address, date] = mr::split<6>(line, ',');
          const int years = mr::parse<int>(age);
          if (is_wanted(address)) out.emit(years, line);
        })
        .reduce<std::string_view>([](int /*age*/, auto& users, auto& out) {
          for (const std::string_view user : users) out.emit(user);
        })
        .write(mr::text(args[1]));
  });
}
