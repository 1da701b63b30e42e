#pragma once

// Build settings under which Artesian would not compile, or would compute wrongly. `#error` alone
// does not stop a compiler, so a missing file follows it.

#if __cplusplus < 202002L
#error "Artesian needs C++20: compile this file with -std=c++20 or later."
#include <artesian/stopped after the error above>
#elif defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error \
    "Artesian detects failed runs by NaN and infinity: compile this file without -ffast-math, -Ofast or -ffinite-math-only."
#include <artesian/stopped after the error above>
#endif

// Marks a function that is defined in an `.ipp` file. Those are included by their headers, unless
// `artesian::compiled` or `artesian/src.hpp` compiles them once.
#ifdef ARTESIAN_SEPARATE_COMPILATION
#define ARTESIAN_DECL
#else
#define ARTESIAN_DECL inline
#endif

// Eigen's alignment and the panel sizes depend on the instruction set, and the linker merges inline
// functions regardless. An ELF linker rejects a symbol that is thread-local in one object file and
// not in another. There are two for each instruction set, since lld checks only one direction.
#if defined(__ELF__) && defined(__x86_64__)
#define ARTESIAN_MARCH_SYMBOLS(first, second)                                                    \
  extern "C" {                                                                                   \
  [[gnu::used]] inline thread_local char artesian_needs_the_same_march_in_all_files_##first = 0; \
  [[gnu::used]] inline char artesian_needs_the_same_march_in_all_files_##second = 0;             \
  }
#ifdef __AVX__
ARTESIAN_MARCH_SYMBOLS(avx, no_avx)
#else
ARTESIAN_MARCH_SYMBOLS(no_avx, avx)
#endif
#ifdef __AVX2__
ARTESIAN_MARCH_SYMBOLS(avx2, no_avx2)
#else
ARTESIAN_MARCH_SYMBOLS(no_avx2, avx2)
#endif
#ifdef __FMA__
ARTESIAN_MARCH_SYMBOLS(fma, no_fma)
#else
ARTESIAN_MARCH_SYMBOLS(no_fma, fma)
#endif
#ifdef __AVX512F__
ARTESIAN_MARCH_SYMBOLS(avx512, no_avx512)
#else
ARTESIAN_MARCH_SYMBOLS(no_avx512, avx512)
#endif
#undef ARTESIAN_MARCH_SYMBOLS
#endif
