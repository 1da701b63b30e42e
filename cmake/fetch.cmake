# With ARTESIAN_FETCH_DEPENDENCIES, downloads a missing dependency at a pinned version. Only its
# headers are used, so none of its options, tests or install rules reach the host project.

function(artesian_fetch_headers target name directory url sha256)
  include(FetchContent)
  FetchContent_Declare(artesian_${name} URL ${url} URL_HASH SHA256=${sha256}
                       DOWNLOAD_EXTRACT_TIMESTAMP OFF SOURCE_SUBDIR no-project)
  FetchContent_MakeAvailable(artesian_${name})
  target_include_directories(${target} INTERFACE "${artesian_${name}_SOURCE_DIR}/${directory}")
endfunction()

function(artesian_fetch package target)
  add_library(${target} INTERFACE IMPORTED)
  if(package STREQUAL "Eigen3")
    artesian_fetch_headers(${target} eigen .
      https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz
      8586084f71f9bde545ee7fa6d00288b264a2b7ac3607b974e54d13e7162c1c72)
  elseif(package STREQUAL "xtensor")
    artesian_fetch_headers(${target} xtl include
      https://github.com/xtensor-stack/xtl/archive/refs/tags/0.7.7.tar.gz
      44fb99fbf5e56af5c43619fc8c29aa58e5fad18f3ba6e7d9c55c111b62df1fbb)
    artesian_fetch_headers(${target} xtensor include
      https://github.com/xtensor-stack/xtensor/archive/refs/tags/0.25.0.tar.gz
      32d5d9fd23998c57e746c375a544edf544b74f0a18ad6bc3c38cbba968d5e6c7)
  else()
    artesian_fetch_headers(${target} boost .
      https://archives.boost.io/release/1.84.0/source/boost_1_84_0.tar.bz2
      cc4b893acf645c9d4b698e9a0f08ca8846aa5d6c68275c14c3e7949c24109454)
  endif()
endfunction()
