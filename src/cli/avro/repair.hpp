#pragma once

#include "millrace/runner/tool.hpp"

namespace millrace::cli {

int repair(Driver& driver, Args args);

}  // namespace millrace::cli
