# Code that is only compiled: the manual's examples, all combinations of policies, and misuse.

# A block marked "cpp body" holds statements, and any other C++ block definitions.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
list(APPEND pages ${PROJECT_SOURCE_DIR}/README.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
set(includes "#include <iostream>\n#include <artesian/artesian.hpp>\nnamespace art = artesian;\n")
set(snippets "")
set(context [[
(const std::function<void(std::span<const double>, std::span<double>)>& model,
 const art::Parameters& parameters, const art::Observations& observations,
 const art::BayesianCalibrator<std::decay_t<decltype(model)>>& calibrator,
 const art::Posterior& posterior, const art::Forecast& forecast)]])
set(number 0)
foreach(page IN LISTS pages)
  file(READ ${page} text)
  # A C or Fortran block is a whole program.
  foreach(language_and_extension IN ITEMS "c;c" "fortran;f90")
    list(POP_FRONT language_and_extension language extension)
    if(text MATCHES "```${language}\n([^`]*)```" AND TARGET artesian::${language})
      set(source ${CMAKE_CURRENT_BINARY_DIR}/manual.${extension})
      file(CONFIGURE OUTPUT ${source} CONTENT "${CMAKE_MATCH_1}" @ONLY)
      add_executable(manual_${language} ${source})
      target_link_libraries(manual_${language} PRIVATE artesian::${language})
    endif()
  endforeach()
  while(text MATCHES "```cpp( body)?\n([^`]*)```(.*)")
    set(is_body "${CMAKE_MATCH_1}")
    set(code "${CMAKE_MATCH_2}")
    set(text "${CMAKE_MATCH_3}")
    if(code MATCHES "mpi.hpp" AND NOT TARGET artesian::mpi
       OR code MATCHES "netcdf.hpp" AND NOT TARGET artesian::netcdf)
      continue()
    endif()
    string(REGEX MATCHALL "#include <[^>]+>" lines "${code}")
    list(JOIN lines "\n" lines)
    string(APPEND includes "${lines}\n")
    string(REGEX REPLACE "#include <[^>]+>" "" code "${code}")
    if(is_body)
      set(code "void body${context} {{\n${code}}}\n")
    endif()
    math(EXPR number "${number} + 1")
    cmake_path(GET page STEM name)
    string(APPEND snippets "namespace ${name}_${number} {\n${code}}\n")
  endwhile()
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/manual.cpp "${includes}${snippets}"
           "#include \"${CMAKE_CURRENT_LIST_DIR}/combinations.cpp\"\n")
configure_file(${CMAKE_CURRENT_LIST_DIR}/misuse.cpp.in misuse.cpp COPYONLY)

foreach(name IN ITEMS manual misuse)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE artesian::compiled $<TARGET_NAME_IF_EXISTS:artesian::mpi>
                                        $<TARGET_NAME_IF_EXISTS:artesian::netcdf>)
  target_compile_options(${name} PRIVATE -fsyntax-only)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()
add_test(NAME manual_and_combinations
         COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target manual)
add_test(NAME misuse
         COMMAND ${CMAKE_COMMAND} -DBUILD_DIRECTORY=${PROJECT_BINARY_DIR} -DTARGET=misuse
                 -DSOURCE=${CMAKE_CURRENT_LIST_DIR}/misuse.cpp.in
                 -P ${CMAKE_CURRENT_LIST_DIR}/check_messages.cmake)
set_tests_properties(manual_and_combinations misuse PROPERTIES RESOURCE_LOCK build_directory COST 100)
add_test(NAME compiler_flags
         COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
                 -DPROCESSOR=${CMAKE_SYSTEM_PROCESSOR}
                 "-DINCLUDES=$<TARGET_PROPERTY:manual,INCLUDE_DIRECTORIES>"
                 -P ${CMAKE_CURRENT_LIST_DIR}/check_flags.cmake)
add_test(NAME layers COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/include/artesian
                             -P ${CMAKE_CURRENT_LIST_DIR}/check_layers.cmake)
