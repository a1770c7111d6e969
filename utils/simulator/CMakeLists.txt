# LLVM is linked statically and hidden: the simulator loads quickly, cannot clash with a libLLVM in
# the same process, and controls when LLVM's globals are destroyed (see cuda/process.cpp).
execute_process(
  COMMAND "${FERRY_LLVM_CONFIG}" --link-static --libfiles orcjit native ipo bitreader
  OUTPUT_VARIABLE llvm_archives OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${FERRY_LLVM_CONFIG}" --includedir OUTPUT_VARIABLE llvm_headers
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_archives UNIX_COMMAND "${llvm_archives}")
# LLVM's own packages bring these two, though not always their development links.
find_library(FERRY_ZLIB NAMES z libz.so.1 REQUIRED)
find_library(FERRY_ZSTD NAMES zstd libzstd.so.1 REQUIRED)
find_library(FERRY_BOOST_CONTEXT NAMES libboost_context.a boost_context REQUIRED)

add_library(ferry-simulator-llvm INTERFACE)
target_include_directories(ferry-simulator-llvm SYSTEM INTERFACE "${llvm_headers}")
target_link_libraries(ferry-simulator-llvm INTERFACE ${llvm_archives} "${FERRY_ZLIB}"
                                                     "${FERRY_ZSTD}" ${CMAKE_DL_LIBS})
target_link_options(ferry-simulator-llvm INTERFACE LINKER:--gc-sections LINKER:--as-needed)

add_subdirectory(engine)
add_subdirectory(cuda)
