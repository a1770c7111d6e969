# Each driver has its own copy of everything but this library.
add_library(ferry-simulator-process SHARED process.cpp tool.cpp)
set_target_properties(ferry-simulator-process PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${simulator_dir}")
target_link_options(ferry-simulator-process PRIVATE LINKER:-z,nodelete LINKER:-z,defs)

add_library(ferry-simulator-common OBJECT static_destructors.cpp)
