# It has no LLVM in it, so that the benchmarks' null driver can use it too.
add_library(ferry-ptx STATIC cubin_writer.cpp reader.cpp tokens.cpp)
