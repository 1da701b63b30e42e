# artesian::compiled builds the code that depends on no user type once, in the consumer's build tree
# and with its flags. It is built only if something links it. Needs `artesian_include_directory`.
function(artesian_add_compiled)
  set(list_file ${artesian_include_directory}/artesian/src.hpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list_file})
  file(STRINGS ${list_file} includes REGEX "^#include")
  list(TRANSFORM includes REPLACE "^#include <artesian/([a-z_]+).*" "\\1" OUTPUT_VARIABLE directories)
  list(REMOVE_DUPLICATES directories)
  foreach(directory IN LISTS directories)
    set(lines ${includes})
    list(FILTER lines INCLUDE REGEX "<artesian/${directory}[/.]")
    list(JOIN lines "\n" text)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/artesian_compiled/${directory}.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT "${text}\n")
    list(APPEND sources ${source})
  endforeach()

  add_library(artesian_compiled STATIC EXCLUDE_FROM_ALL ${sources})
  add_library(artesian::compiled ALIAS artesian_compiled)
  # For artesian::c, and for a user's shared library. Its functions are still inlined.
  set_target_properties(artesian_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(artesian_compiled PRIVATE
    $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
  target_link_libraries(artesian_compiled PUBLIC artesian::artesian)
  target_compile_definitions(artesian_compiled PUBLIC ARTESIAN_SEPARATE_COMPILATION)
endfunction()

if(NOT TARGET artesian::compiled)
  artesian_add_compiled()
endif()
