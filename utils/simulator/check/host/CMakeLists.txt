ferry_static_llvm(ferry-checker-llvm debuginfodwarf object)

add_library(ferry-checker MODULE blocks.cpp checker.cpp host_lines.cpp
                                 "${PROJECT_SOURCE_DIR}/runtime/tooling/source_text.cpp")
set_target_properties(ferry-checker PROPERTIES PREFIX "" OUTPUT_NAME checker
                                               LIBRARY_OUTPUT_DIRECTORY "${FERRY_LIB_DIR}/ferry/simulator")
target_link_libraries(ferry-checker PRIVATE ferry-support ferry-simulator-process ferry-checker-llvm)
target_link_options(ferry-checker PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,defs)
