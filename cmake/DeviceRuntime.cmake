# Builds the GPU-side runtime: one bitcode module that serves every architecture of a vendor.
include_guard()

# Compiles C++ sources to bitcode, and lists the modules in the variable named by `out`.
# clangd and clang-tidy read the same compile_flags.txt.
function(ferry_compile_device_code out)
  set(flags_file "${PROJECT_SOURCE_DIR}/runtime/device/compile_flags.txt")
  set(modules)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source STEM stem)
    set(module "${CMAKE_CURRENT_BINARY_DIR}/${stem}.bc")
    # Not -flto: with a summary, the linker drops the entry points that only the optimizer calls.
    add_custom_command(
      OUTPUT "${module}"
      COMMAND "${FERRY_LLVM_BIN}/clang++" "-I${PROJECT_SOURCE_DIR}" "@${flags_file}"
              $<$<BOOL:${FERRY_WERROR}>:-Werror> -O2 -Xclang -disable-llvm-passes -emit-llvm -MD
              -MF "${module}.d" -c "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${module}"
      DEPENDS "${source}" "${flags_file}"
      DEPFILE "${module}.d"
      COMMENT "Building device code ${source}"
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND modules "${module}")
  endforeach()
  set(${out} "${modules}" PARENT_SCOPE)
endfunction()

# Links and optimizes modules into `directory`/libompdevice.a. Only the entry points stay visible.
function(ferry_add_device_runtime target directory)
  set(linked "${CMAKE_CURRENT_BINARY_DIR}/${target}.linked.bc")
  set(optimized "${CMAKE_CURRENT_BINARY_DIR}/${target}.bc")
  set(archive "${directory}/libompdevice.a")
  add_custom_command(
    OUTPUT "${archive}"
    BYPRODUCTS "${linked}" "${optimized}"
    COMMAND "${FERRY_LLVM_BIN}/llvm-link" ${ARGN} -o "${linked}"
    COMMAND "${FERRY_LLVM_BIN}/opt" "-passes=internalize,default<O2>"
            "-internalize-public-api-list=__*,omp_*" "${linked}" -o "${optimized}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${directory}"
    COMMAND "${FERRY_LLVM_BIN}/llvm-ar" rcs "${archive}" "${optimized}"
    DEPENDS ${ARGN}
    COMMENT "Linking ${target}"
    VERBATIM)
  add_custom_target(${target} ALL DEPENDS "${archive}")
endfunction()
