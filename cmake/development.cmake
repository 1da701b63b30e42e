# Flags for the project's own programs. A consumer of artesian::artesian gets none of them.
option(ARTESIAN_NATIVE "Use every instruction that this processor has" OFF)
option(ARTESIAN_HEADER_ONLY "Build the project's programs without artesian::compiled" OFF)
option(ARTESIAN_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_EXTENSIONS OFF)

# For what only the tests and benchmarks need.
macro(artesian_require package debian_package)
  find_package(${package} CONFIG QUIET)
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "Artesian's tests or benchmarks need ${package}. On Debian, install "
      "${debian_package}, or set ARTESIAN_BUILD_TESTS and ARTESIAN_BUILD_BENCHMARKS to OFF.")
  endif()
endmacro()

add_library(artesian_flags INTERFACE)
target_compile_options(artesian_flags INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast
  -Wnon-virtual-dtor
  # g++ 12 reports its own AVX-512 intrinsics (GCC bug 105593).
  $<$<AND:$<CXX_COMPILER_ID:GNU>,$<BOOL:${ARTESIAN_NATIVE}>>:-Wno-maybe-uninitialized -Wno-uninitialized>
  $<$<BOOL:${ARTESIAN_NATIVE}>:-march=native>
  $<$<BOOL:${ARTESIAN_WERROR}>:-Werror>)
target_link_libraries(artesian_compiled PRIVATE artesian_flags)
target_link_libraries(artesian_c PRIVATE artesian_flags)

add_library(artesian_development INTERFACE)
target_link_libraries(artesian_development INTERFACE artesian_flags
  $<IF:$<BOOL:${ARTESIAN_HEADER_ONLY}>,artesian::artesian,artesian::compiled>)
