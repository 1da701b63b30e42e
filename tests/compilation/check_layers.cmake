# Includes run one way between the directories of ROOT, only support/os includes system headers,
# and src.hpp lists every .ipp file.
cmake_minimum_required(VERSION 3.25)

# Directories in one layer do not include each other.
set(layers support numerics core "surrogate|error_model|likelihood|sampler" prior model execution
           checkpoint analysis "calibration|calibrator" io "artesian|src|c_api")

function(find_layer name result)
  set(index 0)
  foreach(layer IN LISTS layers)
    if(name MATCHES "^(${layer})$")
      set(${result} ${index} PARENT_SCOPE)
      return()
    endif()
    math(EXPR index "${index} + 1")
  endforeach()
  message(FATAL_ERROR "${name} is in no layer")
endfunction()

file(READ ${ROOT}/src.hpp listed)
file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/*.hpp ${ROOT}/*.ipp)
foreach(file IN LISTS files)
  if(file MATCHES "\\.ipp$" AND NOT listed MATCHES "<artesian/${file}>")
    message(SEND_ERROR "src.hpp does not list ${file}")
  endif()
  string(REGEX MATCH "^[a-z_]+" directory ${file})
  find_layer(${directory} layer)
  file(STRINGS ${ROOT}/${file} includes REGEX "^#include <artesian/.*pp>")
  file(STRINGS ${ROOT}/${file} system_includes
       REGEX "^#include <(sys/.*|boost/winapi/.*|unistd.h|fcntl.h|dlfcn.h|sched.h|spawn.h|poll.h|io.h|windows.h)>")
  if(system_includes AND NOT file MATCHES "^support/os/")
    message(SEND_ERROR "Only support/os calls the operating system, but ${file} has: ${system_includes}")
  endif()
  foreach(line IN LISTS includes)
    string(REGEX REPLACE "^#include <artesian/([a-z_]+).*" "\\1" included "${line}")
    find_layer(${included} included_layer)
    if(included_layer GREATER_EQUAL layer AND NOT included STREQUAL directory
       AND NOT "${directory}:${included}" STREQUAL "calibrator:calibration")
      message(SEND_ERROR "${file} may not have: ${line}")
    endif()
  endforeach()
endforeach()
