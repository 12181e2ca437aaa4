#pragma once

#include <string>

#include "job/execution.hpp"
#include "runner/task.hpp"

namespace millrace::detail {

/// Starts this program again to run the task. Throws the task's error as an Error.
TaskResult run_in_fresh_process(const Task& task, const std::string& title,
                                const Surroundings& surroundings);

}  // namespace millrace::detail
