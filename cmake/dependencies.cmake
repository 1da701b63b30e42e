# Finds what the library itself needs, for this build and for the installed package alike. A target
# that the host project has already is used as it is. `artesian_missing` says what to install.
set(artesian_missing "")

macro(artesian_find target package min_version debian conda)
  if(NOT TARGET ${target})
    # Version files that accept one major or minor version only would reject newer releases.
    find_package(${package} CONFIG QUIET)
    if(NOT ${package}_FOUND AND ARTESIAN_FETCH_DEPENDENCIES AND COMMAND artesian_fetch)
      artesian_fetch(${package} ${target})
    elseif(NOT ${package}_FOUND OR ${package}_VERSION VERSION_LESS ${min_version})
      string(APPEND artesian_missing "Artesian needs ${package} ${min_version} or later")
      if(${package}_FOUND)
        string(APPEND artesian_missing ", but found ${${package}_VERSION}")
      endif()
      string(APPEND artesian_missing ". Install ${debian} (Debian) or ${conda} (conda-forge), "
                                     "or add its prefix to CMAKE_PREFIX_PATH.\n")
    endif()
  endif()
endmacro()

artesian_find(Eigen3::Eigen Eigen3 3.4 libeigen3-dev eigen)
artesian_find(xtensor xtensor 0.24 libxtensor-dev xtensor)
artesian_find(Boost::headers Boost 1.74 libboost-dev libboost-devel)
find_package(Threads REQUIRED)
