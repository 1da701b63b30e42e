# Without contraction, the two languages' models round alike, and so give the same draws.
add_compile_options(-ffp-contract=off -Wall)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)

add_library(strip_aquifer STATIC strip_aquifer.c)
target_link_libraries(strip_aquifer PUBLIC m)

add_executable(c_host c_host.c)
target_compile_definitions(c_host PRIVATE _GNU_SOURCE)  # For feenableexcept.
target_link_libraries(c_host PRIVATE artesian::c strip_aquifer)

if(TARGET artesian::fortran)
  add_executable(fortran_host fortran_host.f90)
  target_compile_options(fortran_host PRIVATE
    $<$<Fortran_COMPILER_ID:GNU>:-ffpe-trap=invalid,zero,overflow>)
  target_link_libraries(fortran_host PRIVATE artesian::fortran)
endif()
