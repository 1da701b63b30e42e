# The BMI test model is both linked and loaded by its path.
add_library(bmi_reservoirs SHARED ${CMAKE_CURRENT_LIST_DIR}/bmi/reservoirs.cpp)
target_compile_features(bmi_reservoirs PRIVATE cxx_std_20)
target_link_libraries(artesian_tests PRIVATE bmi_reservoirs)
target_compile_definitions(artesian_tests PRIVATE ARTESIAN_BMI_LIBRARY="$<TARGET_FILE:bmi_reservoirs>")
