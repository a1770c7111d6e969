# Built by the wrapper, as a user's program is.
set(FERRY_BENCH_ARCHS "sm_90,gfx90a" CACHE STRING "GPUs to build benchmarks for")
string(REPLACE "," ";" archs "${FERRY_BENCH_ARCHS},host")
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
    DEPENDS ${source} ferry-cc omptarget $<TARGET_NAME_IF_EXISTS:ferry-device-runtime>
    VERBATIM)
  add_custom_target(bench-${name} DEPENDS "${program}")
  add_dependencies(ferry-bench bench-${name})
endfunction()

add_custom_target(ferry-bench)
add_benchmark(overheads overheads.c ${archs})
add_benchmark(slowdown slowdown.c ${archs})
# It has no GPU image, so both runtimes take their host plugin on any machine.
add_benchmark(overheads-host overheads.c host)

if(FERRY_HAVE_CUDA)
  add_subdirectory(null_driver)
  add_dependencies(ferry-bench ferry-null-driver)
endif()
