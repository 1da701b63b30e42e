artesian_require(doctest doctest-dev)

# Most of a file's compile time goes to templates that all files share, so they are compiled
# together, in two halves. Each keeps its names in a namespace of its own.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
list(LENGTH sources count)
math(EXPR half "(${count} + 2) / 2")

add_library(doctest_main OBJECT main.cpp)
target_link_libraries(doctest_main PUBLIC doctest::doctest)
# Each assertion is then one call, which compiles faster.
target_compile_definitions(doctest_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(doctest_main PRIVATE -O0)

add_executable(artesian_tests ${sources})
set_target_properties(artesian_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${half})
target_link_libraries(artesian_tests PRIVATE artesian_development doctest_main)
# -O1 saves more in compiling than it costs. Without contraction, every compiler generates the data
# of the stored checkpoints to the last bit.
target_compile_options(artesian_tests PRIVATE -O1 -ffp-contract=off)
target_include_directories(artesian_tests PRIVATE
  . ${PROJECT_SOURCE_DIR}/examples ${PROJECT_SOURCE_DIR}/benchmarks)
target_compile_definitions(artesian_tests PRIVATE ARTESIAN_TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_test(NAME ${name} COMMAND artesian_tests --source-file=*/${name}.cpp)
endforeach()
# The longest tests start first.
set_tests_properties(gp_emulator_test mlda_test accuracy_test PROPERTIES COST 100)

# Directories that need more than that.
file(GLOB extras CONFIGURE_DEPENDS */extra.cmake)
foreach(extra IN LISTS extras)
  include(${extra})
endforeach()

add_custom_target(rank_study
  COMMAND ${CMAKE_COMMAND} -E env ARTESIAN_PROBLEMS=500
          $<TARGET_FILE:artesian_tests> --source-file=*/ranks_test.cpp
  DEPENDS artesian_tests USES_TERMINAL VERBATIM
  COMMENT "Simulation-based calibration on 500 problems for each method")
