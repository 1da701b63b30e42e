# The netCDF writer is optional, so artesian::compiled lacks it. This compiles it once for all.
add_library(example_outputs STATIC common/outputs.cpp)
target_link_libraries(example_outputs PUBLIC artesian_development)
if(TARGET artesian::netcdf)
  target_link_libraries(example_outputs PRIVATE artesian::netcdf)
  target_compile_definitions(example_outputs PRIVATE EXAMPLES_HAVE_NETCDF)
else()
  message(STATUS "The examples write no posterior.nc. On Debian, install libnetcdf-dev for it.")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE example_outputs)
endforeach()

