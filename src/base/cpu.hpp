#pragma once

#include "millrace/base/bytes.hpp"

/// Compiles a function for several generations of processor, and has the loader pick one.
/// ThreadSanitizer crashes if that happens before it has started.
#if defined(__x86_64__) && !MILLRACE_THREAD_SANITIZER
#define MILLRACE_FOR_EACH_CPU __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define MILLRACE_FOR_EACH_CPU
#endif
