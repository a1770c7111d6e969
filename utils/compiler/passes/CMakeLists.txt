# Clang, flang and the linkers load it, and supply LLVM's symbols.
add_library(
  ferry-clang-fixes MODULE
  common/calls.cpp
  common/environment.cpp
  common/exports.cpp
  common/locals.cpp
  common/parallel_calls.cpp
  common/reduction_list.cpp
  common/remarks.cpp
  pipeline.cpp
  plugin.cpp
  flang/fixes.cpp
  flang/math.cpp
  flang/regions.cpp
  kernels/accesses.cpp
  kernels/barriers.cpp
  kernels/carried_value.cpp
  kernels/collapse.cpp
  kernels/deferral.cpp
  kernels/draft.cpp
  kernels/finish.cpp
  kernels/freezing.cpp
  kernels/general_kernels.cpp
  kernels/guards.cpp
  kernels/inlining.cpp
  kernels/lane_loop.cpp
  kernels/lanes.cpp
  kernels/loop_accesses.cpp
  kernels/loops.cpp
  kernels/lowering.cpp
  kernels/reach.cpp
  kernels/record.cpp
  kernels/reduction_call.cpp
  kernels/reductions.cpp
  kernels/regions.cpp
  kernels/rounds.cpp
  kernels/stack_variables.cpp
  kernels/state_machines.cpp
  kernels/strided_loop.cpp
  kernels/team_variables.cpp
  lowering/amdgcn_link.cpp
  lowering/carried_structs.cpp
  lowering/copy_kernel.cpp
  lowering/library_calls.cpp
  lowering/lock_step.cpp
  lowering/plain_kernels.cpp
  lowering/spinning.cpp
  lowering/target_tasks.cpp
  lowering/team_blocks.cpp
  lowering/unused_features.cpp
  lowering/wave_per_thread.cpp
  mending/deferred_captures.cpp
  mending/direct_calls.cpp
  mending/dynamic_lastprivate.cpp
  mending/escaping_variables.cpp
  mending/fine_grained_atomics.cpp
  mending/host_addresses.cpp
  mending/last_iteration.cpp
  mending/local_kernels.cpp
  mending/local_variables.cpp
  mending/optimizer_faults.cpp
  mending/reduction_callbacks.cpp
  mending/reductions_in_turn.cpp
  mending/scan_steps.cpp
  mending/stack_atomics.cpp
  mending/static_variables.cpp
  mending/task_reductions.cpp
  mending/variable_notes.cpp
  mending/vectorizer_hints.cpp
  mending/virtual_tables.cpp
  mending/wide_atomics.cpp)
target_include_directories(ferry-clang-fixes SYSTEM PRIVATE "${FERRY_LLVM_PREFIX}/include")
ferry_precompile(ferry-clang-fixes llvm/IR/IRBuilder.h llvm/IR/InstIterator.h llvm/IR/Module.h)
target_compile_definitions(ferry-clang-fixes PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
set_target_properties(
  ferry-clang-fixes PROPERTIES PREFIX "" OUTPUT_NAME clang-fixes CXX_VISIBILITY_PRESET default
                             LIBRARY_OUTPUT_DIRECTORY "${FERRY_LIB_DIR}/ferry")
