# Compiler flags under which Artesian would be wrong must stop the build with one sentence.
# Takes COMPILER, INCLUDES (a list of directories) and PROCESSOR.
cmake_minimum_required(VERSION 3.25)
list(TRANSFORM INCLUDES PREPEND -I)
file(WRITE flags_library.cpp "#include <artesian/artesian.hpp>\n")
file(WRITE flags_main.cpp "#include <artesian/support/error.hpp>\nint main() {}\n")
file(WRITE flags_other.cpp "#include <artesian/support/error.hpp>\n")

function(run_compiler)
  execute_process(COMMAND ${COMPILER} -std=c++20 ${INCLUDES} ${ARGN}
                  RESULT_VARIABLE status ERROR_VARIABLE log)
  return(PROPAGATE status log)
endfunction()

function(require_error flag sentence)
  run_compiler(${flag} -fsyntax-only flags_library.cpp)
  string(REGEX MATCHALL "error: " errors "${log}")
  list(LENGTH errors error_count)
  # The second error stops the compiler.
  if(NOT log MATCHES "${sentence}" OR NOT error_count EQUAL 2)
    message(FATAL_ERROR "${log}\nWith ${flag}, expected only: ${sentence}")
  endif()
endfunction()

require_error(-std=c++17 "Artesian needs C\\+\\+20")
require_error(-ffast-math "without -ffast-math")
require_error(-ffinite-math-only "without -ffast-math")

if(PROCESSOR STREQUAL x86_64 AND CMAKE_HOST_LINUX)
  run_compiler(-march=x86-64 -c flags_main.cpp -o flags_main.o)
  run_compiler(-march=x86-64 flags_other.cpp flags_main.o -o flags_same)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${log}\nFiles with the same -march did not link")
  endif()
  run_compiler(-march=haswell flags_other.cpp flags_main.o -o flags_mixed)
  if(status EQUAL 0 OR NOT log MATCHES "artesian_needs_the_same_march_in_all_files")
    message(FATAL_ERROR "${log}\nFiles with different -march linked")
  endif()
endif()
