# These tests run kernels on the engine with AMD's dialect, and need no driver.
set(object_dir "${CMAKE_CURRENT_BINARY_DIR}/objects")
file(MAKE_DIRECTORY "${object_dir}")
set(code_objects)

# Further arguments go to the compiler.
function(add_amdgcn_kernels name variant arch level)
  set(target simulator-amdgcn-${name}-${variant})
  set(flags --target=amdgcn-amd-amdhsa -mcpu=${arch} ${level} -flto)
  add_library(${target} OBJECT kernels/${name}.cpp)
  target_compile_options(${target} PRIVATE ${flags} -nogpulib -nostdlibinc -fno-exceptions
                                           -gline-tables-only ${ARGN})
  set(output "${object_dir}/${name}-${variant}.co")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${FERRY_LLVM_TOOLS}/clang++" ${flags} -nostdlib -Wl,-mllvm,-lto-embed-bitcode=optimized
            ${amdgcn_link_flags} $<TARGET_OBJECTS:${target}> -o "${output}"
    DEPENDS ${target} $<TARGET_OBJECTS:${target}>
    VERBATIM)
  set(code_objects ${code_objects} "${output}" PARENT_SCOPE)
endfunction()

foreach(name execution faults waves)
  add_amdgcn_kernels(${name} gfx90a gfx90a -O2)
  add_amdgcn_kernels(${name} gfx1100 gfx1100 -O2)
  add_amdgcn_kernels(${name} unoptimized gfx90a -O0)
endforeach()

set(amdgcn_link_flags -Wl,--no-warnings) # The linker remarks on what this file is about.
add_amdgcn_kernels(unplaced gfx90a gfx90a -O2)
unset(amdgcn_link_flags)

add_executable(simulator-amdgcn-test bench.cpp execution_test.cpp fault_test.cpp wave_test.cpp)

# The folders in which ferry-cc looks too.
find_path(
  FERRY_ROCM_DEVICE_LIBS ocml.bc
  PATHS "${FERRY_ROCM_ROOT}" $ENV{ROCM_PATH} /opt/rocm
  PATH_SUFFIXES amdgcn/bitcode lib/amdgcn/bitcode
  NO_DEFAULT_PATH)
if(FERRY_ROCM_DEVICE_LIBS)
  foreach(arch gfx90a gfx1100)
    string(REPLACE gfx oclc_isa_version_ isa ${arch})
    set(libraries ocml ${isa} oclc_unsafe_math_off oclc_finite_only_off
                  oclc_correctly_rounded_sqrt_on oclc_daz_opt_off)
    set(link_flags)
    foreach(library IN LISTS libraries)
      set(file "${FERRY_ROCM_DEVICE_LIBS}/${library}.bc")
      # Which of the control libraries exist depends on the release.
      if(EXISTS "${file}")
        list(APPEND link_flags "SHELL:-Xclang -mlink-builtin-bitcode -Xclang '${file}'")
      endif()
    endforeach()
    add_amdgcn_kernels(math ${arch} ${arch} -O2 ${link_flags})
  endforeach()
  target_sources(simulator-amdgcn-test PRIVATE math_test.cpp)
endif()

add_custom_target(simulator-amdgcn-objects DEPENDS ${code_objects})
add_dependencies(simulator-amdgcn-test simulator-amdgcn-objects)
set_target_properties(simulator-amdgcn-test PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                       "${FERRY_TEST_BIN_DIR}")
target_compile_options(simulator-amdgcn-test PRIVATE -O0)
target_compile_definitions(simulator-amdgcn-test PRIVATE OBJECT_DIR="${object_dir}")
target_link_libraries(simulator-amdgcn-test PRIVATE ferry-simulator-amdgcn GTest::gtest_main)
ferry_precompile(simulator-amdgcn-test gtest/gtest.h)
