include_guard()

# An interface library `name` that links the given components of LLVM statically.
function(ferry_static_llvm name)
  execute_process(COMMAND "${FERRY_LLVM_CONFIG}" --link-static --libfiles ${ARGN}
                  OUTPUT_VARIABLE archives OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(archives UNIX_COMMAND "${archives}")
  list(TRANSFORM archives PREPEND "${CMAKE_SYSROOT}")
  # LLVM's own packages bring these two, though not always their development links.
  find_library(FERRY_ZLIB NAMES z libz.so.1 REQUIRED)
  find_library(FERRY_ZSTD NAMES zstd libzstd.so.1 REQUIRED)
  add_library(${name} INTERFACE)
  target_include_directories(${name} SYSTEM INTERFACE "${FERRY_LLVM_PREFIX}/include")
  target_link_libraries(${name} INTERFACE ${archives} "${FERRY_ZLIB}" "${FERRY_ZSTD}" ${CMAKE_DL_LIBS})
  target_link_options(${name} INTERFACE LINKER:--gc-sections LINKER:--as-needed)
endfunction()
