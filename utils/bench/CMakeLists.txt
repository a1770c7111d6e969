# Built by the wrapper, as a user's program is.
set(FERRY_BENCH_ARCHS "sm_75,sm_80,sm_90,sm_100,sm_120,gfx90a,gfx942,gfx1100"
    CACHE STRING "GPUs to build benchmarks for")
string(REPLACE "," ";" archs "${FERRY_BENCH_ARCHS},host")
if(NOT FERRY_HAVE_CUDA)
  list(FILTER archs EXCLUDE REGEX "^sm_")
endif()
if(NOT FERRY_HAVE_HSA)
  list(FILTER archs EXCLUDE REGEX "^gfx")
endif()
list(JOIN archs "," archs)

# overheads-host has no GPU image, so both runtimes take their host plugin on any machine.
foreach(pair "overheads;${archs}" "overheads-host;host")
  list(POP_FRONT pair name)
  set(program "${PROJECT_BINARY_DIR}/bench/${name}")
  add_custom_command(
    OUTPUT "${program}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${PROJECT_BINARY_DIR}/bench"
    COMMAND ferry-cc -O2 -Wall -Wextra -Werror "--offload-arch=${pair}"
            "${CMAKE_CURRENT_SOURCE_DIR}/overheads.c" -o "${program}"
    DEPENDS overheads.c ferry-cc omptarget $<TARGET_NAME_IF_EXISTS:ferry-device-runtime>
    VERBATIM)
  list(APPEND programs "${program}")
endforeach()
add_custom_target(ferry-bench DEPENDS ${programs})

if(FERRY_HAVE_CUDA)
  add_subdirectory(null_driver)
  add_dependencies(ferry-bench ferry-null-driver)
endif()
