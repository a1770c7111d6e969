# The kernels are plain C++ for AMD, without OpenMP: these tests know nothing of Ferry's runtime.
set(code_objects)

# Further arguments go to the compiler.
function(add_code_object name target_id link_flags)
  set(flags --target=amdgcn-amd-amdhsa -mcpu=${target_id} -O2 -flto)
  set(target simulator-hsa-kernels-${name})
  add_library(${target} OBJECT kernels.cpp)
  target_compile_options(${target} PRIVATE ${flags} -nogpulib -nostdlibinc -fno-exceptions ${ARGN})
  add_custom_command(
    OUTPUT ${name}.co
    COMMAND "${FERRY_LLVM_TOOLS}/clang++" ${flags} -nostdlib ${link_flags} $<TARGET_OBJECTS:${target}>
            -o ${name}.co
    DEPENDS ${target} $<TARGET_OBJECTS:${target}>
    VERBATIM)
  set(code_objects ${code_objects} ${name}.co PARENT_SCOPE)
endfunction()

foreach(arch gfx90a gfx1100 gfx11-generic)
  add_code_object(${arch} ${arch} ${embed_ir})
endforeach()
add_code_object(xnack-on gfx90a:xnack+ ${embed_ir})
add_code_object(xnack-off gfx90a:xnack- ${embed_ir})
add_code_object(version-5 gfx90a ${embed_ir} -mcode-object-version=5)
add_code_object(wave64 gfx1100 ${embed_ir} -mwavefrontsize64)
add_code_object(undefined gfx90a "${embed_ir};-Wl,-z,undefs" -DUSES_UNDEFINED_VARIABLE)
add_code_object(without-ir gfx90a "")
add_custom_target(simulator-code-objects DEPENDS ${code_objects})

add_executable(
  simulator-hsa-test
  harness.cpp
  rules_agents_test.cpp
  rules_code_test.cpp
  rules_copies_test.cpp
  rules_dispatch_test.cpp
  rules_memory_test.cpp
  rules_queues_test.cpp
  rules_signals_test.cpp
  settings_test.cpp)
add_dependencies(simulator-hsa-test simulator-code-objects)
set_target_properties(simulator-hsa-test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${FERRY_TEST_BIN_DIR}")
target_compile_definitions(
  simulator-hsa-test PRIVATE CODE_OBJECT_DIR="${CMAKE_CURRENT_BINARY_DIR}"
                             SIMULATOR_DIR="$<TARGET_FILE_DIR:ferry-simulator-hsa>")
target_link_libraries(simulator-hsa-test PRIVATE ferry-simulator-hsa ferry-hsa-headers
                                                 simulator-scenario)
if(FERRY_HAVE_CUDA)
  target_sources(simulator-hsa-test PRIVATE both_drivers_test.cpp)
  target_link_libraries(simulator-hsa-test PRIVATE ferry-simulator ferry-cuda-headers)
endif()
ferry_precompile(simulator-hsa-test gtest/gtest.h)
