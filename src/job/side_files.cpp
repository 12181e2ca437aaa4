#include "job/side_files.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/strings.hpp"
#include "config/keys.hpp"
#include "io/child_process.hpp"

namespace millrace::detail {
namespace {

std::string unpack(const Location& archive, TempFolder& temp, const Cancellation& cancellation) {
  const std::string folder = temp.unique("archive").path();
  std::filesystem::create_directory(folder);
  const std::string name = lower_case(archive.name());
  const bool zip = name.ends_with(".zip") || name.ends_with(".jar");
  using Command = std::vector<std::string>;
  run_child(zip ? Command{"unzip", "-q", "-o", archive.path(), "-d", folder}
                : Command{"tar", "--no-same-owner", "-xf", archive.path(), "-C", folder},
            fmt::format("unpacking {}", archive.path()), cancellation);
  return folder;
}

}  // namespace

SideFiles prepare_side_files(const Settings& settings, TempFolder& temp,
                             const Cancellation& cancellation) {
  SideFiles files;
  for (const std::string_view key : {keys::kFiles, keys::kArchives}) {
    for (const std::string& entry : split_list(settings.get(key), ',')) {
      const std::size_t hash = entry.rfind('#');
      const Location location = Location::resolve_local(entry.substr(0, hash), settings);
      if (!location.is_local()) throw Error(fmt::format("the side file {} is not local", entry));
      if (!location.status()) {
        throw Error(fmt::format("the side file {} does not exist", location.display()));
      }
      const std::string name = hash == std::string::npos ? location.name() : entry.substr(hash + 1);
      const std::string path =
          key == keys::kArchives ? unpack(location, temp, cancellation) : location.path();
      if (files.emplace(name, path).first->second != path) {
        throw Error(fmt::format("two side files are named {}; rename one with path#name", name));
      }
    }
  }
  return files;
}

}  // namespace millrace::detail
