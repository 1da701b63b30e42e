# Install rules and the archive. Nothing in them depends on the machine that makes them.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_directory ${CMAKE_INSTALL_DATADIR}/cmake/artesian)

install(TARGETS artesian EXPORT artesian-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT artesian-targets NAMESPACE artesian:: DESTINATION ${package_directory})
install(DIRECTORY include/artesian TYPE INCLUDE)

# Before version 1, a minor release may change the interface.
write_basic_package_version_file(artesian-config-version.cmake
                                 COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/artesian-config-version.cmake cmake/artesian-config.cmake
              cmake/c.cmake cmake/compiled.cmake cmake/dependencies.cmake
              cmake/mpi.cmake cmake/netcdf.cmake
        DESTINATION ${package_directory})

set(manual ${CMAKE_INSTALL_DATAROOTDIR}/doc/artesian)
install(FILES LICENSE examples/quickstart.cpp DESTINATION ${manual})
install(DIRECTORY docs examples/hosts DESTINATION ${manual})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME artesian-${PROJECT_VERSION})
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(\\\\.git|build)/" "^${PROJECT_BINARY_DIR}/")
  include(CPack)
endif()
