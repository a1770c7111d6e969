# LLVM is linked statically and hidden: the simulator loads quickly, cannot clash with a libLLVM in
# the same process, and controls when LLVM's globals are destroyed (see common/).
string(REPLACE x86_64 x86 backend ${CMAKE_SYSTEM_PROCESSOR})
ferry_static_llvm(ferry-simulator-llvm orcjit ${backend} ipo bitreader bitwriter)

set(simulator_dir "${FERRY_LIB_DIR}/ferry/simulator")

# lib${library}.so.1 from the further arguments, with an engine of its own.
function(add_simulated_driver target library)
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  add_library(${target} SHARED ${ARGN})
  set_target_properties(
    ${target} PROPERTIES OUTPUT_NAME ${library} SOVERSION 1 LINK_DEPENDS "${exports}"
                         LIBRARY_OUTPUT_DIRECTORY "${simulator_dir}")
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(${target} PRIVATE ferry-simulator-common ferry-simulator-check)
  ferry_precompile(${target} list fmt/format.h)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}"
                      LINKER:--wrap=__cxa_atexit LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:-z,defs)
endfunction()

add_subdirectory(common)
add_subdirectory(engine)
add_subdirectory(check/device)
add_subdirectory(check/host)
if(FERRY_HAVE_CUDA)
  add_subdirectory(ptx)
  add_subdirectory(cuda)
  add_subdirectory(libraries)
endif()
if(FERRY_HAVE_HSA)
  add_subdirectory(hsa)
endif()
