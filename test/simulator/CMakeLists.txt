add_library(simulator-scenario STATIC scenario.cpp)
target_link_libraries(simulator-scenario PUBLIC ferry-simulator-llvm GTest::gtest_main
                                                Threads::Threads)
# The time goes to the simulator, so optimizing the tests would only slow the build.
target_compile_options(simulator-scenario PUBLIC -O0)
# An RPATH, unlike a RUNPATH, wins over a real driver on LD_LIBRARY_PATH.
target_link_options(simulator-scenario INTERFACE LINKER:--disable-new-dtags)
set(embed_ir -Wl,-mllvm,-lto-embed-bitcode=optimized)

if(FERRY_HAVE_HSA)
  add_subdirectory(amdgcn)
  add_subdirectory(hsa)
endif()
if(NOT FERRY_HAVE_CUDA)
  return()
endif()

# The kernels are plain C++ for NVIDIA, without OpenMP: these tests know nothing of Ferry's runtime.
set(cubin_dir "${CMAKE_CURRENT_BINARY_DIR}/cubins")
file(MAKE_DIRECTORY "${cubin_dir}")
set(gpu_flags --target=nvptx64-nvidia-cuda -O2 -flto -nogpulib)
set(cubins)

function(add_kernels name)
  add_library(simulator-${name} OBJECT kernels/${name}.cpp)
  target_compile_options(simulator-${name} PRIVATE ${gpu_flags} -nostdlibinc -fno-exceptions
                                                   -gline-directives-only ${ARGN})
endfunction()

# Further arguments go to the link.
function(add_cubin output kernels arch)
  add_custom_command(
    OUTPUT "${cubin_dir}/${output}.cubin"
    COMMAND "${FERRY_LLVM_TOOLS}/clang++" ${gpu_flags} -march=${arch} "--cuda-path=${FERRY_CUDA_DIR}"
            -Wl,--suppress-stack-size-warning ${ARGN} $<TARGET_OBJECTS:simulator-${kernels}> -o
            "${cubin_dir}/${output}.cubin"
    DEPENDS simulator-${kernels} $<TARGET_OBJECTS:simulator-${kernels}>
    VERBATIM)
  set(cubins ${cubins} "${cubin_dir}/${output}.cubin" PARENT_SCOPE)
endfunction()

foreach(name basic execution faults)
  if(name STREQUAL basic)
    add_kernels(${name} --cuda-feature=+ptx81)
  else()
    add_kernels(${name} -march=sm_90 --cuda-feature=+ptx81)
  endif()
  add_cubin(${name} ${name} sm_90 ${embed_ir})
endforeach()
add_kernels(math -march=sm_90 --cuda-feature=+ptx81 "SHELL:-Xclang -mlink-builtin-bitcode"
            "SHELL:-Xclang '${FERRY_CUDA_DIR}/nvvm/libdevice/libdevice.10.bc'")
add_cubin(math math sm_90 ${embed_ir})
foreach(arch sm_80 sm_86 sm_90a)
  add_cubin(basic-${arch} basic ${arch} ${embed_ir})
endforeach()
add_cubin(basic-without-ir basic sm_90)
add_custom_target(simulator-cubins DEPENDS ${cubins})

add_executable(
  simulator-test
  harness.cpp
  execution_test.cpp
  fault_test.cpp
  rules_launch_test.cpp
  rules_lifetime_test.cpp
  rules_memory_test.cpp
  rules_ordering_test.cpp
  settings_test.cpp)
add_dependencies(simulator-test simulator-cubins)
set_target_properties(simulator-test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${FERRY_TEST_BIN_DIR}")
target_compile_definitions(simulator-test PRIVATE CUBIN_DIR="${cubin_dir}"
                                                  SIMULATOR_DIR="$<TARGET_FILE_DIR:ferry-simulator>")
target_link_libraries(simulator-test PRIVATE ferry-simulator ferry-cuda-headers simulator-scenario)
ferry_precompile(simulator-test gtest/gtest.h)
