# artesian::mpi exists wherever an MPI library is found. Only its C interface is used.
find_package(MPI QUIET COMPONENTS CXX)

if(TARGET MPI::MPI_CXX AND NOT TARGET artesian::mpi)
  add_library(artesian::mpi INTERFACE IMPORTED ${artesian_scope})
  target_link_libraries(artesian::mpi INTERFACE artesian::artesian MPI::MPI_CXX)
endif()
