#pragma once

#include <cstddef>
#include <filesystem>

namespace millrace::detail {

/// What this process may use.
struct Machine {
  std::size_t cores;
  std::size_t memory;
};

/// The hardware, narrowed by CPU affinity and control groups.
Machine this_machine();

/// Narrows `hardware` by the limits of the process's control groups (version 1 or 2) and of their
/// ancestors. `root` is the folder that holds proc/ and sys/.
Machine within_control_groups(Machine hardware, const std::filesystem::path& root);

}  // namespace millrace::detail
