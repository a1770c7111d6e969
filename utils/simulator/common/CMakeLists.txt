# Each driver has its own copy of everything but this library.
add_library(ferry-simulator-process SHARED findings.cpp process.cpp tool.cpp)
target_link_libraries(ferry-simulator-process PRIVATE ferry-check-choices)
set_target_properties(ferry-simulator-process PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${simulator_dir}")
target_link_options(ferry-simulator-process PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete
                    LINKER:-z,defs)

add_library(ferry-simulator-common OBJECT static_destructors.cpp)
