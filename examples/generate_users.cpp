// Writes random users to an Avro file, through the class that is generated from user.avsc.

#include <millrace/millrace.hpp>
#include <random>

#include "user.hpp"

int main(int argc, char** argv) {
  const mr::Tool tool("<count> <output>", [](mr::Driver& /*driver*/, mr::Args args) {
    constexpr std::array kColors = {"red", "orange", "yellow", "green", "blue", "purple"};
    std::mt19937 random;
    mr::avro::FileWriter<me::lin::avro::mapreduce::User> file(args[1]);
    for (auto left = mr::parse<std::uint64_t>(args[0]); left > 0; --left) {
      me::lin::avro::mapreduce::User user{.name = "user" + std::to_string(random() % 1'000'000)};
      if (random() % 10 != 0) user.favorite_number = static_cast<int>(random() % 1000);
      if (const auto color = random() % 7; color < kColors.size())
        user.favorite_color = kColors[color];
      file.write(user);
    }
    file.close();
    return 0;
  });
  return tool.main(argc, argv);
}
