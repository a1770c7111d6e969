# LLVM is linked statically and hidden: the simulator loads quickly, cannot clash with a libLLVM in
# the same process, and controls when LLVM's globals are destroyed (see common/).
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

set(simulator_dir "${FERRY_LIB_DIR}/ferry/simulator")

# lib${library}.so.1 from the further arguments, with an engine of its own.
function(add_simulated_driver target library)
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  add_library(${target} SHARED ${ARGN})
  set_target_properties(
    ${target} PROPERTIES OUTPUT_NAME ${library} SOVERSION 1 LINK_DEPENDS "${exports}"
                         LIBRARY_OUTPUT_DIRECTORY "${simulator_dir}")
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(${target} PRIVATE ferry-simulator-common ferry-simulator-engine)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}"
                      LINKER:--wrap=__cxa_atexit LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:-z,defs)
endfunction()

add_subdirectory(common)
add_subdirectory(engine)
if(FERRY_HAVE_CUDA)
  add_subdirectory(cuda)
endif()
if(FERRY_HAVE_HSA)
  add_subdirectory(hsa)
endif()
