# Builds the GPU-side runtime: one bitcode module that serves every architecture of a vendor.
include_guard()

set(FERRY_GPU_TRIPLES)
if(FERRY_HAVE_CUDA)
  list(APPEND FERRY_GPU_TRIPLES nvptx64-nvidia-cuda)
endif()
if(FERRY_HAVE_HSA)
  list(APPEND FERRY_GPU_TRIPLES amdgcn-amd-amdhsa)
endif()

# Compiles C++ sources to bitcode for `triple`, and lists the modules in the variable named by `out`.
# clangd and clang-tidy read the same files of flags.
function(ferry_compile_device_code out triple)
  set(flag_files "${PROJECT_SOURCE_DIR}/runtime/gpu/compile_flags.txt")
  if(triple STREQUAL amdgcn-amd-amdhsa)
    list(APPEND flag_files "${PROJECT_SOURCE_DIR}/runtime/gpu/amdgcn_flags.txt")
  endif()
  list(TRANSFORM flag_files PREPEND @ OUTPUT_VARIABLE flags)
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${triple}")
  set(modules)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source STEM stem)
    set(module "${CMAKE_CURRENT_BINARY_DIR}/${triple}/${stem}.bc")
    # Not -flto: with a summary, the linker drops the entry points that only the link adds calls of.
    add_custom_command(
      OUTPUT "${module}"
      COMMAND "${FERRY_LLVM_TOOLS}/clang++" "-I${PROJECT_SOURCE_DIR}" "-I${PROJECT_SOURCE_DIR}/include"
              ${flags} $<$<BOOL:${FERRY_WERROR}>:-Werror> -O2 -Xclang -disable-llvm-passes
              -emit-llvm -MD -MF "${module}.d" -c "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o
              "${module}"
      DEPENDS "${source}" ${flag_files}
      DEPFILE "${module}.d"
      COMMENT "Building device code ${source} for ${triple}"
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND modules "${module}")
  endforeach()
  set(${out} "${modules}" PARENT_SCOPE)
endfunction()

# Links and optimizes modules into `directory`/`triple`/libompdevice.a, as the target
# `parent`-`triple`, on which `parent` depends. Only C names, `new`, `delete` and names in `std`
# stay visible.
function(ferry_add_device_runtime parent triple directory)
  set(target ${parent}-${triple})
  set(linked "${CMAKE_CURRENT_BINARY_DIR}/${target}.linked.bc")
  set(optimized "${CMAKE_CURRENT_BINARY_DIR}/${target}.bc")
  set(flags "${PROJECT_SOURCE_DIR}/runtime/gpu/flags.ll")
  set(archive "${directory}/${triple}/libompdevice.a")
  add_custom_command(
    OUTPUT "${archive}"
    BYPRODUCTS "${linked}" "${optimized}"
    COMMAND "${FERRY_LLVM_TOOLS}/llvm-link" ${ARGN} "${flags}" -o "${linked}"
    COMMAND "${FERRY_LLVM_TOOLS}/opt" "-passes=internalize,default<O2>"
            "-internalize-public-api-list=[!_]*,_[!Z]*,_Z[nd]*,_ZSt*,_ZNSt*,_ZNKSt*" "${linked}" -o
            "${optimized}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${directory}/${triple}"
    COMMAND "${CMAKE_COMMAND}" -E rm -f "${archive}"
    COMMAND "${FERRY_LLVM_TOOLS}/llvm-ar" rcs "${archive}" "${optimized}"
    DEPENDS ${ARGN} "${flags}"
    COMMENT "Linking ${target}"
    VERBATIM)
  add_custom_target(${target} ALL DEPENDS "${archive}")
  add_dependencies(${parent} ${target})
endfunction()
