# The programs that `run` builds for Windows. Artesian is a subdirectory, as in a user's project.
cmake_minimum_required(VERSION 3.25)
project(portability LANGUAGES C CXX)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_UNITY_BUILD ON)  # The shared templates are then compiled once.

# The distribution's header-only libraries serve every platform.
foreach(name IN ITEMS Eigen3::Eigen xtensor Boost::headers)
  add_library(${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${name} INTERFACE ${DEPENDENCIES})
endforeach()
add_subdirectory(../.. artesian)

add_executable(files files.cpp)
target_link_libraries(files PRIVATE artesian::artesian)

add_executable(quickstart ../../examples/quickstart.cpp)
add_executable(resume resume.cpp)
target_link_libraries(quickstart PRIVATE artesian::compiled)
target_link_libraries(resume PRIVATE artesian::compiled)

add_subdirectory(../../examples/hosts hosts/build)
