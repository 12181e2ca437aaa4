#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/cancellation.hpp"

namespace millrace::detail {

/// Runs a program, sought on PATH, with no shell and no standard input. The child dies with this
/// thread, or when the job stops. Throws Error, which starts with `purpose`, unless it exits with
/// 0.
void run_child(const std::vector<std::string>& command, std::string_view purpose,
               const Cancellation& cancellation);

}  // namespace millrace::detail
