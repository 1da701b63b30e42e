# artesian::c and artesian::fortran are built in the consumer's build tree, and only if something
# links them. Needs `artesian_include_directory` and artesian::compiled.
function(artesian_add_c)
  set(directory ${artesian_include_directory}/artesian/c_api)
  # Shared, with only the C functions visible, so that its Eigen and the host's never mix.
  add_library(artesian_c SHARED EXCLUDE_FROM_ALL
    ${directory}/study.cpp ${directory}/calibration.cpp ${directory}/results.cpp)
  add_library(artesian::c ALIAS artesian_c)
  set_target_properties(artesian_c PROPERTIES
    UNITY_BUILD ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON SYSTEM ON)
  target_include_directories(artesian_c INTERFACE ${artesian_include_directory})
  target_link_libraries(artesian_c PRIVATE artesian::compiled)
  target_link_options(artesian_c PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
endfunction()

function(artesian_add_fortran)
  set(directory ${artesian_include_directory}/artesian/c_api)
  add_library(artesian_fortran STATIC EXCLUDE_FROM_ALL
    ${directory}/artesian_bindings.f90 ${directory}/artesian.f90)
  add_library(artesian::fortran ALIAS artesian_fortran)
  set(module_directory ${CMAKE_CURRENT_BINARY_DIR}/artesian_modules)
  file(MAKE_DIRECTORY ${module_directory})
  set_target_properties(artesian_fortran PROPERTIES
    Fortran_MODULE_DIRECTORY ${module_directory} POSITION_INDEPENDENT_CODE ON)
  target_include_directories(artesian_fortran PUBLIC ${module_directory})
  target_link_libraries(artesian_fortran PRIVATE artesian::c)
endfunction()

if(NOT TARGET artesian::c)
  artesian_add_c()
endif()
if(CMAKE_Fortran_COMPILER_LOADED AND NOT TARGET artesian::fortran)
  artesian_add_fortran()
endif()
