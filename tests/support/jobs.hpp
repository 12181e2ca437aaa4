#pragma once

// Jobs that tests of several subjects use.

#include "millrace/runner/tool.hpp"

namespace millrace::test {

/// Map-only; writes each line in [brackets].
extern const NamedJob bracket_lines;
/// Map-only; writes each line as it is.
extern const NamedJob copy_lines;
/// Map-only; writes each line after its offset.
extern const NamedJob number_lines;
extern const NamedJob sort_lines;
extern const NamedJob count_words;

}  // namespace millrace::test
