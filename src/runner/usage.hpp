#pragma once

#include <span>
#include <string>
#include <string_view>

namespace millrace::detail {

/// Throws UsageError if the number of arguments does not fit the first line of `usage`.
void check_arguments(std::string_view usage, std::span<const std::string> args);

std::string usage_line(std::string_view program, std::string_view usage);
std::string help_text(std::string_view program, std::string_view usage);

}  // namespace millrace::detail
