#pragma once

/// Compiles a function for several generations of processor; the loader picks one.
#if defined(__x86_64__)
#define MILLRACE_FOR_EACH_CPU __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define MILLRACE_FOR_EACH_CPU
#endif
