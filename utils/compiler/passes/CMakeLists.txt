# Clang loads it, and supplies LLVM's symbols.
add_library(
  ferry-clang-fixes MODULE
  calls.cpp
  pipeline.cpp
  lowering/amdgcn_link.cpp
  lowering/library_calls.cpp
  lowering/lock_step.cpp
  lowering/plain_kernels.cpp
  lowering/unused_features.cpp
  mending/clauses.cpp
  mending/deferred_captures.cpp
  mending/team_writes.cpp
  mending/wide_atomics.cpp)
target_include_directories(ferry-clang-fixes SYSTEM PRIVATE "${FERRY_LLVM_PREFIX}/include")
ferry_precompile(ferry-clang-fixes llvm/IR/IRBuilder.h llvm/Passes/PassBuilder.h)
target_compile_definitions(ferry-clang-fixes PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
set_target_properties(
  ferry-clang-fixes PROPERTIES PREFIX "" OUTPUT_NAME clang-fixes CXX_VISIBILITY_PRESET default
                             LIBRARY_OUTPUT_DIRECTORY "${FERRY_LIB_DIR}/ferry")

if(FERRY_HAVE_CUDA OR FERRY_HAVE_HSA)
  add_library(ferry-flang-fixes MODULE flang/fixes.cpp flang/math.cpp flang/regions.cpp
                                       mending/team_writes.cpp)
  target_include_directories(ferry-flang-fixes SYSTEM PRIVATE "${FERRY_LLVM_PREFIX}/include")
  target_compile_definitions(ferry-flang-fixes PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
  set_target_properties(
    ferry-flang-fixes PROPERTIES PREFIX "" OUTPUT_NAME flang-fixes CXX_VISIBILITY_PRESET default
                                 LIBRARY_OUTPUT_DIRECTORY "${FERRY_LIB_DIR}/ferry")
endif()
