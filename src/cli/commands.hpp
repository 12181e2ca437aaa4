#pragma once

#include "millrace/runner/tool.hpp"

namespace millrace::cli {

Tool conf_command();
Tool sort_command();

}  // namespace millrace::cli
