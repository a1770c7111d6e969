include("${PROJECT_SOURCE_DIR}/cmake/DeviceRuntime.cmake")

set(common_sources
    arena.cpp
    copy_section.cpp
    host_settings.cpp
    twins.cpp
    lowered/shares.cpp
    lowered/threads.cpp
    lowered/typed_reduction.cpp
    openmp/affinity.cpp
    openmp/allocators.cpp
    openmp/barrier.cpp
    openmp/controls.cpp
    openmp/copyprivate.cpp
    openmp/deposit.cpp
    openmp/dispatch.cpp
    openmp/doacross.cpp
    openmp/events.cpp
    openmp/kernel.cpp
    openmp/locks.cpp
    openmp/omp_api.cpp
    openmp/ompx.cpp
    openmp/parallel.cpp
    openmp/reduction.cpp
    openmp/reduction_arrays.cpp
    openmp/reduction_in_turn.cpp
    openmp/reduction_scratch.cpp
    openmp/shared_variables.cpp
    openmp/state_machine.cpp
    openmp/task_frame.cpp
    openmp/tasks.cpp
    openmp/team.cpp
    openmp/wide_atomics.cpp
    openmp/work_order.cpp
    openmp/worksharing.cpp
    fortran/allocation.cpp
    fortran/assignment.cpp
    fortran/constructors.cpp
    fortran/decimal.cpp
    fortran/derived_types.cpp
    fortran/intrinsics.cpp
    fortran/list_output.cpp
    fortran/loops.cpp
    fortran/reductions.cpp
    fortran/routines.cpp
    libc/at_exit.cpp
    libc/complex.cpp
    libc/heap.cpp
    libc/new.cpp
    libc/numbers.cpp
    libc/stdio.cpp
    libc/stop.cpp
    libc/string.cpp
    libcxx/hashing.cpp
    libcxx/list.cpp
    libcxx/shared_ptr.cpp
    libcxx/tree.cpp)
# NVIDIA's driver has a heap and a printf of its own.
set(nvptx64-nvidia-cuda_sources vendor/nvptx.cpp libc/driver_heap.cpp)
set(amdgcn-amd-amdhsa_sources vendor/amdgcn.cpp libc/arena_heap.cpp libc/print.cpp
                              libc/services.cpp)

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
  COMMAND "${FERRY_LLVM_TOOLS}/clang" --target=nvptx64-nvidia-cuda -nogpulib -emit-llvm -c -x c
          /dev/null -o "${per_file_module}"
  VERBATIM)
target_sources(ferry-device-runtime-nvptx64-nvidia-cuda PRIVATE "${per_file_module}")
