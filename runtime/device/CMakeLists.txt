# An object, not an archive: libomp comes first on the linker's command line, and has the same names.
add_library(ferry-host-device-objects OBJECT host_device.cpp)
set(host_device_object "${FERRY_LIB_DIR}/ferry/host-device.o")
add_custom_command(
  OUTPUT "${host_device_object}"
  COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_OBJECTS:ferry-host-device-objects>
          "${host_device_object}"
  DEPENDS ferry-host-device-objects $<TARGET_OBJECTS:ferry-host-device-objects>
  VERBATIM)
add_custom_target(ferry-host-device ALL DEPENDS "${host_device_object}")

include("${PROJECT_SOURCE_DIR}/cmake/DeviceRuntime.cmake")

set(common_sources
    affinity.cpp
    allocators.cpp
    arena.cpp
    barrier.cpp
    controls.cpp
    copyprivate.cpp
    dispatch.cpp
    doacross.cpp
    events.cpp
    flang_loops.cpp
    flang_routines.cpp
    host_settings.cpp
    kernel.cpp
    locks.cpp
    omp_api.cpp
    ompx.cpp
    parallel.cpp
    reduction.cpp
    reduction_scratch.cpp
    shared_variables.cpp
    state_machine.cpp
    task_frame.cpp
    tasks.cpp
    team.cpp
    wide_atomics.cpp
    work_order.cpp
    worksharing.cpp)
list(APPEND common_sources libc/at_exit.cpp libc/complex.cpp libc/heap.cpp libc/new.cpp
     libc/stdio.cpp libc/numbers.cpp libc/stop.cpp libc/string.cpp)
# NVIDIA's driver has a heap and a printf of its own.
set(nvptx64-nvidia-cuda_sources nvptx.cpp libc/driver_heap.cpp)
set(amdgcn-amd-amdhsa_sources amdgcn.cpp libc/arena_heap.cpp libc/print.cpp libc/services.cpp)

add_custom_target(ferry-device-runtime)
foreach(triple IN LISTS FERRY_GPU_TRIPLES)
  ferry_compile_device_code(modules ${triple} ${common_sources} ${${triple}_sources})
  ferry_add_device_runtime(ferry-device-runtime ${triple} "${FERRY_LIB_DIR}" ${modules})
  set_target_properties(ferry-device-runtime-${triple} PROPERTIES FERRY_MODULES "${modules}")
endforeach()

if(NOT FERRY_HAVE_CUDA)
  return()
endif()

# Clang insists on a module to link into every file that it compiles. The runtime is not in it: it
# is linked once per image, so that there is one copy of its state.
set(per_file_module "${FERRY_LIB_DIR}/libomptarget-nvptx.bc")
add_custom_command(
  OUTPUT "${per_file_module}"
  COMMAND "${FERRY_LLVM_BIN}/clang" --target=nvptx64-nvidia-cuda -nogpulib -emit-llvm -c -x c
          /dev/null -o "${per_file_module}"
  VERBATIM)
target_sources(ferry-device-runtime-nvptx64-nvidia-cuda PRIVATE "${per_file_module}")
