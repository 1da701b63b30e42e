# A user's project, which takes Artesian in one of three ways. See ../run.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES ${LANGUAGES})
enable_testing()

if(DEFINED GIT_URL)
  include(FetchContent)
  FetchContent_Declare(artesian GIT_REPOSITORY ${GIT_URL} GIT_TAG ${GIT_TAG})
  FetchContent_MakeAvailable(artesian)
elseif(DEFINED CHECKOUT)
  add_subdirectory(${CHECKOUT} artesian)
else()
  find_package(artesian ${REQUESTED_VERSION} REQUIRED COMPONENTS ${NEEDED} OPTIONAL_COMPONENTS mpi netcdf)
endif()

if(WITH_HOSTS)
  add_subdirectory(hosts hosts/build)
endif()

# Warnings that Artesian's headers would set off, were they not system headers.
add_compile_options(-Wfloat-equal -Werror)

add_executable(header_only quickstart.cpp)
target_link_libraries(header_only PRIVATE artesian::artesian)
target_compile_options(header_only PRIVATE -O1)  # Unoptimised, its run would take minutes.
add_executable(compiled EXCLUDE_FROM_ALL line.cpp)
target_link_libraries(compiled PRIVATE artesian::compiled)

if(EXISTS ${PROJECT_SOURCE_DIR}/headers.cpp)
  # The same object file twice, as from two translation units that include every header.
  add_library(headers OBJECT EXCLUDE_FROM_ALL headers.cpp)
  add_executable(two_units EXCLUDE_FROM_ALL main.cpp)
  target_link_libraries(headers PUBLIC artesian::artesian
    $<TARGET_NAME_IF_EXISTS:artesian::mpi> $<TARGET_NAME_IF_EXISTS:artesian::netcdf>)
  target_compile_definitions(headers PRIVATE
    HAVE_MPI=$<TARGET_EXISTS:artesian::mpi> HAVE_NETCDF=$<TARGET_EXISTS:artesian::netcdf>)
  target_link_libraries(two_units PRIVATE headers)
  target_link_options(two_units PRIVATE $<TARGET_OBJECTS:headers>)
endif()
