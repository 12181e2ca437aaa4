#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "cli/commands.hpp"
#include "config/defaults.hpp"
#include "config/keys.hpp"

namespace millrace::cli {
namespace {

constexpr auto kUsage = R"([key]...
Show each setting and where it came from.
These are the settings that a job would get with the same generic options, or only the given keys:
one line each of key=value, a tab, and the origin. Secrets are hidden.)";

bool is_secret_key(std::string_view key) {
  constexpr auto kAnywhere = std::to_array<std::string_view>(
      {"secret", "password", "passwd", "credential", "account.key"});
  constexpr auto kAtEnd =
      std::to_array<std::string_view>({"token", ".key", ".pass", "apikey", "_key"});
  const std::string lower = detail::lower_case(key);
  return std::ranges::any_of(kAnywhere,
                             [&](auto word) { return lower.find(word) != lower.npos; }) ||
         std::ranges::any_of(kAtEnd, [&](auto word) { return lower.ends_with(word); });
}

// Hides secrets wherever they appear, since ${...} can carry them into other settings.
class Redactor {
 public:
  explicit Redactor(const Settings& settings) : hidden_(settings) {
    for (const auto& [key, entry] : settings.entries()) {
      hidden_.set(
          key, is_secret_key(key) ? std::string(kHidden) : without_secret_variables(entry.value));
    }
  }

  [[nodiscard]] std::string get(std::string_view key) const { return hidden_.get(key); }

 private:
  static constexpr std::string_view kHidden = "<hidden>";

  static std::string without_secret_variables(std::string value) {
    for (std::size_t at = value.find("${env."); at != value.npos;
         at = value.find("${env.", at + 1)) {
      const std::size_t end = value.find('}', at);
      const std::string name = value.substr(at, value.find_first_of(":-}", at) - at);
      if (end != value.npos && is_secret_key(name)) value.replace(at, end + 1 - at, kHidden);
    }
    return value;
  }

  Settings hidden_;
};

std::string on_one_line(std::string_view value) {
  std::string line;
  for (const char byte : value) {
    const std::size_t special = std::string_view("\t\n\r").find(byte);
    line +=
        special == std::string_view::npos ? std::string{byte} : std::string{'\\', "tnr"[special]};
  }
  return line;
}

int show_settings(Driver& driver, Args args) {
  const Settings settings = detail::with_defaults(driver.settings());
  const Redactor redactor(settings);
  const auto show = [&](const std::string& key, const Settings::Entry& entry) {
    fmt::print("{}={}\t{}{}\n", key, on_one_line(redactor.get(key)), entry.origin,
               entry.is_final ? " (final)" : "");
  };
  if (args.size() == 0) {
    for (const auto& [key, entry] : settings.entries()) show(key, entry);
  }
  for (const std::string& key : args) {
    if (key.starts_with('-')) throw UsageError("options must come before the keys");
    const auto found = settings.entries().find(detail::keys::current_name(key));
    if (found == settings.entries().end()) throw Error(fmt::format("{} is not set", key));
    show(found->first, found->second);
  }
  return 0;
}

}  // namespace

const Command kConfCommand{"conf", kUsage, show_settings};

}  // namespace millrace::cli
