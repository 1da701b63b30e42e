artesian_require(benchmark libbenchmark-dev)
find_library(ARTESIAN_OPENBLAS openblas)
if(NOT ARTESIAN_OPENBLAS)
  message(FATAL_ERROR "The benchmarks compare with OpenBLAS. On Debian, install libopenblas-dev.")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(artesian_benchmarks ${sources})
set_target_properties(artesian_benchmarks PROPERTIES UNITY_BUILD OFF)  # Its files reuse names.
target_include_directories(artesian_benchmarks PRIVATE . ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(artesian_benchmarks PRIVATE
  artesian_development artesian::c benchmark::benchmark_main ${ARTESIAN_OPENBLAS})

foreach(program posterior_accuracy surrogate_accuracy evidence_accuracy catchment_studies busy_workers smoother_size)
  add_executable(${program} accuracy/${program}.cpp)
  target_include_directories(${program} PRIVATE . ${PROJECT_SOURCE_DIR}/examples)
  target_link_libraries(${program} PRIVATE artesian_development)
endforeach()
