# LIBSVM is the oracle for the SVR solver. Without it, that one test case is skipped.
find_path(LIBSVM_INCLUDE_DIR libsvm/svm.h)
find_library(LIBSVM_LIBRARY svm)
if(LIBSVM_INCLUDE_DIR AND LIBSVM_LIBRARY)
  target_include_directories(artesian_tests SYSTEM PRIVATE ${LIBSVM_INCLUDE_DIR})
  target_link_libraries(artesian_tests PRIVATE ${LIBSVM_LIBRARY})
  target_compile_definitions(artesian_tests PRIVATE ARTESIAN_HAVE_LIBSVM)
endif()
