# These compare draws bit by bit with artesian::c, so they need its optimization level.
add_executable(artesian_c_tests ${CMAKE_CURRENT_LIST_DIR}/equivalence.cpp
                                ${CMAKE_CURRENT_LIST_DIR}/errors.cpp
                                ${CMAKE_CURRENT_LIST_DIR}/hosts.cpp)
set_target_properties(artesian_c_tests PROPERTIES UNITY_BUILD ON)
target_link_libraries(artesian_c_tests PRIVATE
  artesian_development artesian::c strip_aquifer doctest_main)
target_include_directories(artesian_c_tests PRIVATE . ${PROJECT_SOURCE_DIR}/examples)
add_test(NAME c_api COMMAND artesian_c_tests)

# The C example, as a host that is compiled as C++17.
set(source ${CMAKE_CURRENT_BINARY_DIR}/cxx17_host.cpp)
file(CONFIGURE OUTPUT ${source} CONTENT "static_assert(__cplusplus == 201703L);
#include \"${PROJECT_SOURCE_DIR}/examples/hosts/c_host.c\"\n")
add_executable(cxx17_host ${source})
set_target_properties(cxx17_host PROPERTIES CXX_STANDARD 17)
target_link_libraries(cxx17_host PRIVATE artesian::c strip_aquifer)

foreach(host IN ITEMS c_host cxx17_host fortran_host)
  if(TARGET ${host})
    add_dependencies(artesian_c_tests ${host})
    string(APPEND host_paths "\"$<TARGET_FILE:${host}>\",")
  endif()
endforeach()
target_compile_definitions(artesian_c_tests PRIVATE "ARTESIAN_HOSTS=${host_paths}")

if(TARGET artesian::fortran)
  add_executable(fortran_module ${CMAKE_CURRENT_LIST_DIR}/module.f90)
  target_compile_options(fortran_module PRIVATE
    $<$<Fortran_COMPILER_ID:GNU>:-fcheck=bounds -ffpe-trap=invalid,zero,overflow>)
  target_link_libraries(fortran_module PRIVATE artesian::fortran)
  add_test(NAME fortran_module COMMAND fortran_module)
endif()
