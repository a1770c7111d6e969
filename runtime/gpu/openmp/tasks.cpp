// Explicit tasks. Each runs at once, on the thread that creates it, which satisfies every
// dependence but those on a detached task.
#include "runtime/gpu/arithmetic.h"
#include "runtime/gpu/openmp/events.h"
#include "runtime/gpu/openmp/shared_variables.h"
#include "runtime/gpu/openmp/task_frame.h"

using namespace ferry;
using namespace ferry::device;

namespace {

struct Task;
using TaskFn = int32_t (*)(RegionHint, Task *);
/// Initializes the private variables of a taskloop's task, and says whether it is the last.
using DuplicateFn = void (*)(Task *To, Task *From, int32_t IsLast);

/// The start of what clang fills in. The task's private variables follow.
struct Task {
  void *Shareds;
  TaskFn Entry;
  int32_t Part;
  TaskFn Destroy;
};

enum TaskFlags : uint32_t { Final = 2, HasDestructors = 8 };

/// Lies just before its Task. A parallel region inside the task may use the task's variables, so
/// both are where the whole team can reach them.
struct Header {
  TaskFrame Frame;
  void *Block;
  Event *Detached;
  uint32_t TaskBytes, SharedsBytes;
  uint32_t Flags;
  bool IsRunning;
  /// An untied task ends each of its parts by submitting itself again.
  bool HasNextPart;
};

Header &headerOf(Task *T) { return reinterpret_cast<Header *>(T)[-1]; }

/// Clang does not tell a task's alignment, but its size is a multiple of it.
uint64_t alignmentFor(uint64_t TaskBytes) { return min<uint64_t>(TaskBytes & -TaskBytes, 128); }

uint64_t blockBytes(uint64_t TaskBytes, uint64_t SharedsBytes) {
  return sizeof(Header) + alignmentFor(TaskBytes) - alignof(Header) + TaskBytes + SharedsBytes;
}

[[gnu::noinline]] Task *create(uint32_t Flags, uint32_t TaskBytes, uint32_t SharedsBytes) {
  char *Block = static_cast<char *>(allocateShared(blockBytes(TaskBytes, SharedsBytes)));
  char *Start = __builtin_align_up(Block + sizeof(Header), alignmentFor(TaskBytes));
  Task *T = reinterpret_cast<Task *>(Start);
  headerOf(T) = {{}, Block, nullptr, TaskBytes, SharedsBytes, Flags, false, false};
  T->Shareds = Start + TaskBytes;
  return T;
}

[[gnu::noinline]] void destroy(Task *T) {
  const Header &H = headerOf(T);
  if (H.Flags & HasDestructors)
    T->Destroy(RegionHint::None, T);
  releaseShared(H.Block, blockBytes(H.TaskBytes, H.SharedsBytes));
}

[[gnu::noinline]] void begin(Task *T) {
  Header &H = headerOf(T);
  const TaskFrame *Parent = currentFrame();
  pushFrame(H.Frame);
  H.Frame.IsExplicit = true;
  H.Frame.IsFinal = (H.Flags & Final) || (Parent && Parent->IsFinal);
  H.IsRunning = true;
}

[[gnu::noinline]] void finish(Task *T) {
  Header &H = headerOf(T);
  while (H.HasNextPart) {
    H.HasNextPart = false;
    T->Entry(RegionHint::None, T);
  }
  popFrame();
  adoptEvents(H.Frame.Events);
  destroy(T);
}

void submit(Task *T) {
  Header &H = headerOf(T);
  H.HasNextPart = true;
  if (H.IsRunning)
    return;
  begin(T);
  finish(T);
}

enum class Split : int32_t { Unspecified, Grainsize, NumTasks };

/// \p Pattern never runs. \p Lower and \p Upper point into it; the loop's step is 1.
[[gnu::noinline]] void runLoop(Task *Pattern, const uint64_t *Lower, const uint64_t *Upper,
                               Split By, uint64_t Amount, bool IsStrict, DuplicateFn Duplicate) {
  const Header &H = headerOf(Pattern);
  const uint64_t Trips = max<int64_t>(*Upper - *Lower + 1, 0);
  Amount = max<uint64_t>(Amount, 1);
  IsStrict &= By == Split::Grainsize;
  uint64_t Tasks = By == Split::NumTasks ? Amount : 1;
  if (By == Split::Grainsize)
    Tasks = IsStrict ? divideCeil(Trips, Amount) : max<uint64_t>(Trips / Amount, 1);

  for (uint64_t Index = 0, Done = 0; Done < Trips; ++Index) {
    const uint64_t Size =
        IsStrict ? min(Amount, Trips - Done) : Trips / Tasks + (Index < Trips % Tasks);
    Task *T = create(H.Flags, H.TaskBytes, H.SharedsBytes);
    void *Shareds = T->Shareds;
    __builtin_memcpy(T, Pattern, H.TaskBytes + H.SharedsBytes);
    T->Shareds = Shareds;
    const auto InCopy = [&](const uint64_t *Field) -> uint64_t & {
      return reinterpret_cast<uint64_t *>(T)[Field - reinterpret_cast<uint64_t *>(Pattern)];
    };
    InCopy(Lower) = *Lower + Done;
    Done += Size;
    InCopy(Upper) = *Lower + Done - 1;
    if (Duplicate)
      Duplicate(T, Pattern, Done == Trips);
    submit(T);
  }
  destroy(Pattern);
}

} // namespace

extern "C" {

Task *__kmpc_omp_task_alloc(const Ident *, RegionHint, uint32_t Flags, uint64_t TaskBytes,
                            uint64_t SharedsBytes, TaskFn Entry) {
  Task *T = create(Flags, TaskBytes, SharedsBytes);
  T->Entry = Entry;
  T->Part = 0;
  return T;
}

int32_t __kmpc_omp_task(const Ident *, RegionHint, Task *T) {
  submit(T);
  return 0;
}

int32_t __kmpc_omp_task_with_deps(const Ident *, RegionHint, Task *T, uint32_t Count,
                                  const Dependence *Items, int32_t, void *) {
  awaitPredecessors({Items, Count});
  if (Event *Detached = headerOf(T).Detached)
    recordDependences(*Detached, {Items, Count});
  submit(T);
  return 0;
}

// Under a false `if` clause, compiled code calls the task's entry between these two.
void __kmpc_omp_task_begin_if0(const Ident *, RegionHint, Task *T) { begin(T); }
void __kmpc_omp_task_complete_if0(const Ident *, RegionHint, Task *T) {
  // Clang has not told which dependences were this task's.
  const Dependence Any = {0, 0, AllMemory};
  if (Event *Detached = headerOf(T).Detached)
    recordDependences(*Detached, {&Any, 1});
  finish(T);
}

Event *__kmpc_task_allow_completion_event(const Ident *, RegionHint, Task *T) {
  return headerOf(T).Detached = &createEvent();
}

void __kmpc_taskloop(const Ident *, RegionHint, Task *Pattern, int32_t /*If*/, uint64_t *Lower,
                     uint64_t *Upper, int64_t /*Step*/, int32_t /*NoGroup*/, Split By,
                     uint64_t Amount, DuplicateFn Duplicate) {
  runLoop(Pattern, Lower, Upper, By, Amount, false, Duplicate);
}

void __kmpc_taskloop_5(const Ident *, RegionHint, Task *Pattern, int32_t /*If*/, uint64_t *Lower,
                       uint64_t *Upper, int64_t /*Step*/, int32_t /*NoGroup*/, Split By,
                       uint64_t Amount, int32_t IsStrict, DuplicateFn Duplicate) {
  runLoop(Pattern, Lower, Upper, By, Amount, IsStrict, Duplicate);
}

int32_t __kmpc_omp_taskwait(const Ident *, RegionHint) {
  awaitChildren();
  return 0;
}

void __kmpc_omp_taskwait_deps_51(const Ident *, RegionHint, uint32_t Count, const Dependence *Items,
                                 int32_t, void *, int32_t /*NoWait*/) {
  awaitPredecessors({Items, Count});
}

void __kmpc_omp_wait_deps(const Ident *, RegionHint, uint32_t Count, const Dependence *Items,
                          int32_t, void *) {
  awaitPredecessors({Items, Count});
}

void __kmpc_taskgroup(const Ident *, RegionHint) { beginGroup(); }
void __kmpc_end_taskgroup(const Ident *, RegionHint) { awaitGroup(); }

// With no queue there is nothing to switch to, and no choice of place.
int32_t __kmpc_omp_taskyield(const Ident *, RegionHint, int32_t) { return 0; }
int32_t __kmpc_omp_reg_task_with_affinity(const Ident *, RegionHint, Task *, int32_t, void *) {
  return 0;
}

// One thread runs all tasks of a group, one after another, so they update its variable in place.
// Under `reduction(task, ...)` that is the thread's own copy, which the usual reduction combines.
void *__kmpc_taskred_init(RegionHint, int32_t, void *) { return nullptr; }
void *__kmpc_taskred_modifier_init(const Ident *, RegionHint, int32_t, int32_t, void *) {
  beginGroup();
  return nullptr;
}
void *__kmpc_task_reduction_get_th_data(RegionHint, void * /*Group*/, void *Item) { return Item; }
void __kmpc_task_reduction_modifier_fini(const Ident *, RegionHint, int32_t) { awaitGroup(); }

int omp_in_explicit_task() {
  const TaskFrame *Frame = currentFrame();
  return Frame && Frame->IsExplicit;
}

[[gnu::always_inline]] int omp_in_final() {
  const TaskFrame *Frame = currentFrame();
  return Frame && Frame->IsFinal;
}

int omp_get_max_task_priority() { return 0; }

} // extern "C"
