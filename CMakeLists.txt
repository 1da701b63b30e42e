cmake_minimum_required(VERSION 3.25)
project(artesian VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Bayesian calibration of hydrological models")

option(ARTESIAN_BUILD_EXAMPLES "Build the example programs" ${PROJECT_IS_TOP_LEVEL})
option(ARTESIAN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ARTESIAN_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(ARTESIAN_INSTALL "Add Artesian's install rules" ${PROJECT_IS_TOP_LEVEL})
option(ARTESIAN_FETCH_DEPENDENCIES "Download Eigen, xtensor and Boost if they are missing" OFF)

include(cmake/fetch.cmake)
include(cmake/dependencies.cmake)
if(artesian_missing)
  message(FATAL_ERROR "${artesian_missing}"
                      "-DARTESIAN_FETCH_DEPENDENCIES=ON downloads what is not installed.")
endif()

add_library(artesian INTERFACE)
add_library(artesian::artesian ALIAS artesian)
target_compile_features(artesian INTERFACE cxx_std_20)
target_include_directories(artesian INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(artesian INTERFACE Eigen3::Eigen xtensor Boost::headers Threads::Threads
                                         ${CMAKE_DL_LIBS})
# MinGW's g++ does not align the stack for AVX (GCC bug 54412), and its default object format has too
# few sections.
target_compile_options(artesian INTERFACE
  "$<$<AND:$<PLATFORM_ID:Windows>,$<COMPILE_LANG_AND_ID:CXX,GNU>>:-Wa$<COMMA>-muse-unaligned-vector-move;-Wa$<COMMA>-mbig-obj>")
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(artesian PROPERTIES SYSTEM ON)  # The host's warnings are for its own code.
endif()

set(artesian_include_directory ${PROJECT_SOURCE_DIR}/include)
include(cmake/compiled.cmake)
if(ARTESIAN_BUILD_EXAMPLES OR ARTESIAN_BUILD_TESTS)
  enable_language(C)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  endif()
endif()
include(cmake/c.cmake)
set(artesian_scope GLOBAL)  # So that a host project sees the optional targets.
include(cmake/mpi.cmake)
include(cmake/netcdf.cmake)

if(ARTESIAN_INSTALL)
  include(cmake/install.cmake)
endif()

if(ARTESIAN_BUILD_EXAMPLES OR ARTESIAN_BUILD_TESTS OR ARTESIAN_BUILD_BENCHMARKS)
  include(cmake/development.cmake)
endif()
if(ARTESIAN_BUILD_EXAMPLES OR ARTESIAN_BUILD_TESTS)
  add_subdirectory(examples/hosts)
endif()
if(ARTESIAN_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(ARTESIAN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(ARTESIAN_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
