// Each hook ends in a tail call of libomp's function, so that a tool still sees the program as the
// caller.
#include "runtime/abi/task_hooks.h"

#include "runtime/deferred/dispatch.h"
#include "runtime/deferred/stand_in.h"
#include "runtime/deferred/waits.h"
#include "support/imports.h"

#include <ferry/compiler_abi.h>

namespace ferry::abi {
namespace {

using namespace deferred;

/// \p Unmarked is what to assume of a body that the wrappers have not described.
template <Body Unmarked>
Task *allocateTargetTask(const Ident *Location, int32_t Thread, int32_t Flags, size_t TaskBytes,
                         size_t SharedBytes, TaskEntry Entry, int64_t Device) {
  // Until there has been a parallel region, libomp takes no task to be final.
  if (static std::atomic<bool> HasHadOne{false}; !HasHadOne.load(std::memory_order_acquire))
      [[unlikely]] {
    __kmpc_serialized_parallel(Location, Thread);
    __kmpc_end_serialized_parallel(Location, Thread);
    HasHadOne = true;
  }
  // The tasks that a final task makes are over before it goes on.
  if (omp_in_final())
    return __kmpc_omp_task_alloc(Location, Thread, Flags, TaskBytes, SharedBytes, Entry);
  return makeStandIn(Location, Thread, TaskBytes, SharedBytes, Entry,
                     Device == TaskOffloads     ? Body::Offloads
                     : Device == TaskRunsOnHost ? Body::RunsOnHost
                                                : Unmarked);
}

int32_t submitTask(const Ident *Location, int32_t Thread, Task *Made) {
  if (!isStandIn(*Made))
    return __kmpc_omp_task(Location, Thread, Made);
  submit(Location, Thread, *Made, {});
  return 0;
}

int32_t submitTaskWithDependences(const Ident *Location, int32_t Thread, Task *Made, int32_t Count,
                                  Dependence *List, int32_t NoAliasCount, Dependence *NoAliasList) {
  if (!isStandIn(*Made))
    return __kmpc_omp_task_with_deps(Location, Thread, Made, Count, List, NoAliasCount,
                                     NoAliasList);
  // No compiler fills the second list.
  submit(Location, Thread, *Made, {List, static_cast<size_t>(Count)});
  return 0;
}

int32_t taskwait(const Ident *Location, int32_t Thread) {
  beforeTaskwait(Thread);
  return __kmpc_omp_taskwait(Location, Thread);
}

void taskwaitFor(const Ident *Location, int32_t Thread, int32_t Count, Dependence *List,
                 int32_t NoAliasCount, Dependence *NoAliasList, int32_t NoWait) {
  beforeWaitFor(Thread, {List, static_cast<size_t>(Count)});
  __kmpc_omp_taskwait_deps_51(Location, Thread, Count, List, NoAliasCount, NoAliasList, NoWait);
}

void waitFor(const Ident *Location, int32_t Thread, int32_t Count, Dependence *List,
             int32_t NoAliasCount, Dependence *NoAliasList) {
  beforeWaitFor(Thread, {List, static_cast<size_t>(Count)});
  __kmpc_omp_wait_deps(Location, Thread, Count, List, NoAliasCount, NoAliasList);
}

void barrier(const Ident *Location, int32_t Thread) {
  beforeBarrier(Thread);
  __kmpc_barrier(Location, Thread);
}

void beginTaskgroup(const Ident *Location, int32_t Thread) {
  atTaskgroup(Thread);
  __kmpc_taskgroup(Location, Thread);
}

void endTaskgroup(const Ident *Location, int32_t Thread) {
  beforeEndOfTaskgroup(Thread);
  __kmpc_end_taskgroup(Location, Thread);
}

/// The limit is for a region's host version. A body that offloads runs in some other task, whose
/// limit must stay.
void setThreadLimit(const Ident *Location, int32_t Thread, int32_t Limit) {
  if (!Describing || Describing->Kind != Body::Offloads)
    __kmpc_set_thread_limit(Location, Thread, Limit);
}

} // namespace

Error takeOverTasks(const void *Inside) {
  // Any of such a binary's target tasks may have an in_reduction clause.
  auto *const Allocate = imports(Inside, "__kmpc_task_reduction_get_th_data")
                             ? allocateTargetTask<Body::NeedsOwnTask>
                             : allocateTargetTask<Body::Unknown>;
  return redirectImports(Inside, std::array<Redirection, 10>{{
                                     {"__kmpc_omp_target_task_alloc", Allocate},
                                     {"__kmpc_omp_task", submitTask},
                                     {"__kmpc_omp_task_with_deps", submitTaskWithDependences},
                                     {"__kmpc_omp_taskwait", taskwait},
                                     {"__kmpc_omp_taskwait_deps_51", taskwaitFor},
                                     {"__kmpc_omp_wait_deps", waitFor},
                                     {"__kmpc_barrier", barrier},
                                     {"__kmpc_taskgroup", beginTaskgroup},
                                     {"__kmpc_end_taskgroup", endTaskgroup},
                                     {"__kmpc_set_thread_limit", setThreadLimit},
                                 }});
}

} // namespace ferry::abi
