#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "cli/commands.hpp"

namespace {

struct Command {
  std::string_view name;
  std::string_view summary;
  mr::Tool (*make)();
};

constexpr auto kCommands = std::to_array<Command>({
    {"conf", "Show each setting and where it came from.", mr::cli::conf_command},
    {"sort", "Sort the lines of text files.", mr::cli::sort_command},
});

void print_usage(std::FILE* to) {
  std::string text = "Usage: millrace COMMAND [generic options] [arguments]\n\nCommands:\n";
  for (const Command& command : kCommands) {
    text += fmt::format("  {:6} {}\n", command.name, command.summary);
  }
  std::fputs((text + "\nEach command has --help.\n").c_str(), to);
}

}  // namespace

int main(int argc, char** argv) {
  if (const auto exit_code = mr::run_task_if_asked(argc, argv)) return *exit_code;
  const std::string_view name = argc > 1 ? argv[1] : "";
  if (name == "--help" || name == "-help" || name == "-h" || name == "help") {
    print_usage(stdout);
    return 0;
  }
  const auto* command = std::ranges::find(kCommands, name, &Command::name);
  if (command == kCommands.end()) {
    if (!name.empty()) std::fprintf(stderr, "millrace: there is no command %s\n", argv[1]);
    print_usage(stderr);
    return 2;
  }
  const std::string program = fmt::format("millrace {}", name);
  std::vector<const char*> words(argv + 1, argv + argc);
  words.front() = program.c_str();
  return command->make().main(argc - 1, words.data());
}
