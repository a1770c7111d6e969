# `ferry replay` runs this as it runs any program.
add_executable(ferry-replay comparison.cpp main.cpp stage.cpp)
target_link_libraries(ferry-replay PRIVATE ferry-record ferry-core omptarget "${FERRY_LIBOMP}")
set_target_properties(ferry-replay PROPERTIES OUTPUT_NAME replay
                                              RUNTIME_OUTPUT_DIRECTORY "${FERRY_LIB_DIR}/ferry"
                                              BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/..")
