# Without MPI, its tests are left out.
if(TARGET artesian::mpi AND MPIEXEC_EXECUTABLE)
  add_executable(artesian_mpi_tests ${CMAKE_CURRENT_LIST_DIR}/mpi_ranks.cpp)
  target_link_libraries(artesian_mpi_tests PRIVATE artesian_development artesian::mpi doctest::doctest)
  target_include_directories(artesian_mpi_tests PRIVATE . ${PROJECT_SOURCE_DIR}/examples)
  target_compile_options(artesian_mpi_tests PRIVATE -O1)
  add_test(NAME mpi_ranks COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3
                                  ${MPIEXEC_PREFLAGS} $<TARGET_FILE:artesian_mpi_tests>)
  add_test(NAME mpi_thread_level COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3
           ${MPIEXEC_PREFLAGS} $<TARGET_FILE:artesian_mpi_tests> --without-threads)
  # Three ranks on this machine, even with fewer cores or in a container, and through memory only.
  set(open_mpi_settings OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
      PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
      OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
  set_tests_properties(mpi_ranks mpi_thread_level
                       PROPERTIES ENVIRONMENT "${open_mpi_settings}" TIMEOUT 300)
endif()
