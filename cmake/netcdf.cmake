# artesian::netcdf exists wherever netCDF-C is found. The library is looked for by name, as builds
# made with its configure script have no CMake package.
find_path(ARTESIAN_NETCDF_INCLUDE_DIR netcdf.h)
find_library(ARTESIAN_NETCDF_LIBRARY netcdf)
mark_as_advanced(ARTESIAN_NETCDF_INCLUDE_DIR ARTESIAN_NETCDF_LIBRARY)

if(ARTESIAN_NETCDF_INCLUDE_DIR AND ARTESIAN_NETCDF_LIBRARY AND NOT TARGET artesian::netcdf)
  add_library(artesian::netcdf INTERFACE IMPORTED ${artesian_scope})
  target_include_directories(artesian::netcdf INTERFACE "${ARTESIAN_NETCDF_INCLUDE_DIR}")
  target_link_libraries(artesian::netcdf INTERFACE artesian::artesian "${ARTESIAN_NETCDF_LIBRARY}")
endif()
