# Builds TARGET, which must fail with each sentence that SOURCE marks with "says:".
execute_process(COMMAND ${CMAKE_COMMAND} --build ${BUILD_DIRECTORY} --target ${TARGET}
                OUTPUT_VARIABLE log ERROR_VARIABLE log)
file(READ ${SOURCE} text)
string(REGEX MATCHALL "says: [^\n]+" sentences "${text}")
foreach(sentence IN LISTS sentences)
  string(REPLACE "says: " "" sentence "${sentence}")
  if(NOT log MATCHES "error: static assertion failed[^\n]*${sentence}")
    message(FATAL_ERROR "${log}\nThe compiler did not say: ${sentence}")
  endif()
endforeach()
