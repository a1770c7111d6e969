# Built by the wrapper, as a user's program is.
set(archs sm_90 gfx90a host)
if(NOT FERRY_HAVE_CUDA)
  list(FILTER archs EXCLUDE REGEX "^sm_")
endif()
if(NOT FERRY_HAVE_HSA)
  list(FILTER archs EXCLUDE REGEX "^gfx")
endif()
list(JOIN archs "," archs)

function(add_benchmark name source archs)
  set(program "${PROJECT_BINARY_DIR}/bench/${name}")
  add_custom_command(
    OUTPUT "${program}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${PROJECT_BINARY_DIR}/bench"
    COMMAND ferry-cc -O2 -Wall -Wextra -Werror "--offload-arch=${archs}"
            "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${program}"
    DEPENDS ${source} harness.h offload.h ferry-cc omptarget $<TARGET_NAME_IF_EXISTS:ferry-device-runtime>
    VERBATIM)
  add_custom_target(bench-${name} DEPENDS "${program}")
  add_dependencies(ferry-bench bench-${name})
endfunction()

add_custom_target(ferry-bench)
add_benchmark(slowdown slowdown.c ${archs})
add_benchmark(footprint footprint.c host)
# With one image each, both runtimes take the same plugin on any machine.
string(REPLACE "," ";" archs "${archs}")
foreach(arch IN LISTS archs)
  add_benchmark(overheads-${arch} overheads.c ${arch})
endforeach()

add_library(ferry-floor SHARED EXCLUDE_FROM_ALL floor.cpp)
target_link_libraries(ferry-floor PRIVATE ferry-core)
target_link_options(ferry-floor PRIVATE LINKER:--undefined-version
                    "LINKER:--version-script=${PROJECT_SOURCE_DIR}/runtime/abi/exports.map")
set_target_properties(ferry-floor PROPERTIES OUTPUT_NAME omptarget SOVERSION ${FERRY_LLVM_MAJOR}.1
                                             LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench/floor")
add_dependencies(ferry-bench ferry-floor)

if(FERRY_HAVE_CUDA)
  add_executable(raw-cuda raw_cuda/main.cpp)
  target_compile_options(raw-cuda PRIVATE -fopenmp -fopenmp-version=51)
  target_link_libraries(raw-cuda PRIVATE ferry-plugins ferry-cuda-headers "${FERRY_LIBOMP}")
  target_link_options(raw-cuda PRIVATE -static-libstdc++)
endif()

add_subdirectory(kernels)
add_subdirectory(null_driver)
