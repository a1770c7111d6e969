// What Ferry uses of libomp, the host's OpenMP runtime.
#pragma once

#include "runtime/tooling/source_text.h"

#include <array>
#include <cstddef>
#include <cstdint>

namespace ferry {

/// The source location that compilers pass to both runtimes.
struct Ident {
  std::array<int32_t, 4> Reserved;
  const char *Source;
};

inline SourcePlace placeOf(const Ident *Location) {
  return {Location ? Location->Source : nullptr};
}

/// In a construct, the default device; in a routine, the host.
inline constexpr int MinusOneDevice = -1;

enum class OffloadPolicy : int { Disabled = 0, Default = 1, Mandatory = 2 };

struct Task;
using TaskEntry = int32_t (*)(int32_t Thread, Task *Self);

/// A word in a task's memory. libomp passes that from thread to thread in ways that
/// ThreadSanitizer does not see.
template <typename T> class TaskWord {
public:
  [[clang::no_sanitize("thread")]] T get() const { return Value; }
  [[clang::no_sanitize("thread")]] void set(T New) { Value = New; }
  T exchange(T New) {
    const T Old = get();
    set(New);
    return Old;
  }

private:
  T Value;
};

/// The start of every task; its private data follows.
struct Task {
  void *Shared;
  TaskWord<TaskEntry> Entry;
  int32_t Part;
  TaskWord<TaskEntry> Destructors;
  /// libomp reads it only in a task that has a priority.
  TaskWord<void *> Priority;
};

inline int32_t emptyTask(int32_t, Task *) { return 0; }

namespace task_flag {
inline constexpr int32_t Tied = 0x1;
/// On the thread that submits it, or that completes its last predecessor.
inline constexpr int32_t RunsAtOnce = 0x4;
inline constexpr int32_t HasDestructors = 0x8;
/// It completes when it is told to, and not when its entry returns.
inline constexpr int32_t Proxy = 0x10;
/// It completes when its entry has returned and its event has been fulfilled.
inline constexpr int32_t Detachable = 0x40;
} // namespace task_flag

struct TaskEvent;

/// What an omp_depend_t points at. The Address of the record before it is the number of records.
struct Dependence {
  enum : uint8_t { Out = 2, InOut = 3, MutexInOutSet = 4 };

  intptr_t Address;
  size_t Bytes;
  uint8_t Kind;

  static Dependence writing(const void *Object) {
    return {reinterpret_cast<intptr_t>(Object), 1, InOut};
  }
  bool writes() const { return Kind & Out; }
  /// If so, a task with the one waits for an earlier task with the other.
  static bool conflict(const Dependence &A, const Dependence &B) {
    return A.Address && A.Address == B.Address && (A.writes() || A.Kind != B.Kind);
  }
};

extern "C" {
OffloadPolicy __kmpc_get_target_offload();
int __kmpc_pause_resource(int Kind);
int32_t __kmpc_global_thread_num(const Ident *);
void __kmpc_set_thread_limit(const Ident *, int32_t Thread, int32_t Limit);
size_t kmp_get_stacksize_s();

int omp_get_cancellation();
int omp_get_default_device();
int omp_get_level();
int omp_get_max_threads();
int omp_get_num_threads();
int omp_in_explicit_task();
int omp_in_final();
int omp_in_parallel();
void omp_set_num_threads(int Count);

Task *__kmpc_omp_task_alloc(const Ident *, int32_t Thread, int32_t Flags, size_t TaskBytes,
                            size_t SharedBytes, TaskEntry Entry);
int32_t __kmpc_omp_task(const Ident *, int32_t Thread, Task *);
int32_t __kmpc_omp_task_with_deps(const Ident *, int32_t Thread, Task *, int32_t Count,
                                  Dependence *List, int32_t NoAliasCount, Dependence *NoAliasList);
void __kmpc_omp_task_begin_if0(const Ident *, int32_t Thread, Task *);
void __kmpc_omp_task_complete_if0(const Ident *, int32_t Thread, Task *);
TaskEvent *__kmpc_task_allow_completion_event(const Ident *, int32_t Thread, Task *);
void omp_fulfill_event(TaskEvent *);
/// For a thread of the task's team, which also releases the task's successors.
void __kmpc_proxy_task_completed(int32_t Thread, Task *);
/// For any thread. One of the team releases the successors when it next looks for a task.
void __kmpc_proxy_task_completed_ooo(Task *);
void **__kmpc_omp_get_target_async_handle_ptr(int32_t Thread);

void __kmpc_serialized_parallel(const Ident *, int32_t Thread);
void __kmpc_end_serialized_parallel(const Ident *, int32_t Thread);
void __kmpc_barrier(const Ident *, int32_t Thread);
void __kmpc_taskgroup(const Ident *, int32_t Thread);
void __kmpc_end_taskgroup(const Ident *, int32_t Thread);
int32_t __kmpc_omp_taskwait(const Ident *, int32_t Thread);
int32_t __kmpc_omp_taskyield(const Ident *, int32_t Thread, int32_t EndsPart);
void __kmpc_omp_wait_deps(const Ident *, int32_t Thread, int32_t Count, Dependence *List,
                          int32_t NoAliasCount, Dependence *NoAliasList);
void __kmpc_omp_taskwait_deps_51(const Ident *, int32_t Thread, int32_t Count, Dependence *List,
                                 int32_t NoAliasCount, Dependence *NoAliasList, int32_t NoWait);
}

/// An address that identifies the task that \p Thread is in, for as long as that has children.
inline const void *currentTask(int32_t Thread) {
  return __kmpc_omp_get_target_async_handle_ptr(Thread);
}

} // namespace ferry
