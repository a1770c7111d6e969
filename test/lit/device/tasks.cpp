// Tasks run, with their own variables, control variables and locks.
// REQUIRES: gpu
// UNSUPPORTED: eager
// RUN: %compile-cxx -O0 %s -o %t && %run %t
// RUN: %compile-cxx -O2 %s -o %t && %run %t
#include "Inputs/require.h"

namespace {

/// Counts its live copies.
struct alignas(64) Counted {
  explicit Counted(int *Live) : Live(Live) { ++*Live; }
  Counted(const Counted &Other) : Counted(Other.Live) {}
  Counted &operator=(const Counted &) = delete;
  ~Counted() { --*Live; }
  int *Live;
};

int fibonacci(int N) {
  if (N < 2)
    return N;
  int A = 0, B = 0;
#pragma omp task shared(A) untied if (N % 2)
  {
    A = fibonacci(N - 1);
#pragma omp taskyield
    ++A;
  }
#pragma omp task shared(B) depend(out : B) priority(1)
  B = fibonacci(N - 2);
#pragma omp taskwait
  return A + B - 1;
}

void variables() {
  REQUIRE(fibonacci(4) == 3);
  int Live = 0, Last = 0, Sum = 0, Tasks = 0, Seen = 0;
  {
    const Counted Original(&Live);
#pragma omp task firstprivate(Original) shared(Live) final(true)
    {
      REQUIRE(Live == 2 && (uintptr_t)escape((void *)&Original) % 64 == 0);
#pragma omp task
      REQUIRE(omp_in_final() && omp_in_explicit_task());
#pragma omp parallel
      REQUIRE(!omp_in_explicit_task() && *Original.Live == 2);
    }
#pragma omp taskloop grainsize(strict : 4) firstprivate(Original, Seen) lastprivate(Last)          \
    reduction(+ : Sum, Tasks)
    for (int I = 0; I < 10; ++I) {
      REQUIRE(Seen == I % 4);
      Tasks += Seen++ == 0;
      Sum += Last = I;
    }
  }
  REQUIRE(Live == 0 && Last == 9 && Sum == 45 && Tasks == 3);
  REQUIRE(!omp_in_final() && !omp_in_explicit_task());

  omp_depend_t Object;
#pragma omp depobj(Object) depend(inout : Tasks)
#pragma omp taskgroup task_reduction(* : Sum)
  {
#pragma omp task in_reduction(* : Sum) depend(depobj : Object)
    Sum *= 2;
#pragma omp taskloop num_tasks(2) firstprivate(Seen) shared(Tasks)
    for (long I = 0; I < 5; ++I)
      Tasks += Seen++ == 0;
  }
#if _OPENMP < 202111 // Clang 22 takes neither form of the clause under OpenMP 5.2.
#pragma omp depobj(Object) destroy
#endif
  REQUIRE(Sum == 90 && Tasks == 5);
}

bool hasSchedule(omp_sched_t Kind, int Chunk) {
  omp_sched_t ActualKind;
  int ActualChunk;
  omp_get_schedule(&ActualKind, &ActualChunk);
  return ActualKind == Kind && ActualChunk == Chunk;
}

/// A task inherits its creator's values, and its changes end with it.
void controls() {
  const int Mine = 10 + omp_get_thread_num();
  omp_set_schedule(omp_sched_guided, Mine);
  omp_set_default_device(Mine);
#pragma omp task
  {
    REQUIRE(hasSchedule(omp_sched_guided, Mine) && !omp_get_dynamic());
    omp_set_dynamic(1);
    omp_set_default_allocator(omp_high_bw_mem_alloc);
#pragma omp parallel num_threads(3)
    {
      REQUIRE(omp_get_dynamic() && omp_get_default_device() == Mine);
      REQUIRE(omp_get_default_allocator() == omp_high_bw_mem_alloc);
      omp_set_schedule(omp_sched_dynamic, 0);
      REQUIRE(hasSchedule(omp_sched_dynamic, 1));
    }
    REQUIRE(hasSchedule(omp_sched_guided, Mine));
  }
  REQUIRE(!omp_get_dynamic() && omp_get_default_allocator() == omp_default_mem_alloc);
}

struct Guarded {
  omp_nest_lock_t Lock;
  int Count;
};

void increment(Guarded &G) {
  omp_set_nest_lock(&G.Lock);
  const int Before = G.Count;
#pragma omp task shared(G)
  REQUIRE(omp_test_nest_lock(&G.Lock) == 0);
  G.Count = Before + 1;
  omp_unset_nest_lock(&G.Lock);
}

void lockAndUnlock(Guarded &G) {
  omp_set_nest_lock(&G.Lock);
  increment(G);
  omp_unset_nest_lock(&G.Lock);
}

/// The last thread, which is in another warp, completes the first one's task.
void detached() {
  omp_event_handle_t Published = KMP_EVENT_MAX_HANDLE;
  int Ready = 0, Value = 0, Other = 0;
#pragma omp parallel num_threads(65)
  {
    REQUIRE(omp_get_num_threads() == 65);
    if (omp_get_thread_num() == 0) {
      omp_event_handle_t Event = KMP_EVENT_MAX_HANDLE;
#pragma omp task detach(Event) depend(out : Value)
      Published = Event;
#pragma omp taskgroup
#pragma omp task depend(out : Other)
#pragma omp atomic write seq_cst
      Ready = 1;
#pragma omp task depend(in : Value)
      REQUIRE(Value == 42);
    } else if (omp_get_thread_num() == 64) {
      while (!__atomic_load_n(&Ready, __ATOMIC_SEQ_CST)) {
      }
      for (int I = 0; I < 42; ++I)
        __atomic_fetch_add(&Value, 1, __ATOMIC_RELAXED);
      omp_fulfill_event(Published);
    }
  }
}

/// The optimizer must not overlook a region that only a task starts.
void regionsInTasks() {
  int Count = 0;
#pragma omp target parallel num_threads(8)
#pragma omp taskloop
  for (int I = 0; I < 2; ++I)
#pragma omp parallel
    REQUIRE(omp_get_level() == 2 && omp_get_num_threads() == 1);
#pragma omp target map(Count)
#pragma omp task shared(Count) depend(out : Count)
#pragma omp parallel num_threads(4)
#pragma omp atomic
  ++Count;
  EXPECT_NO_FAULT("a region in a task");
  EXPECT_EQ(Count, 4, "a region in a task");
}

} // namespace

int main() {
  regionsInTasks();
  Guarded G{};
#pragma omp target enter data map(to : G)
#pragma omp target thread_limit(192)
  {
    omp_init_nest_lock_with_hint(&G.Lock, omp_sync_hint_contended);
    for (int Depth = 1; Depth <= 3; ++Depth)
      REQUIRE(omp_test_nest_lock(&G.Lock) == Depth);
    for (int Depth = 1; Depth <= 3; ++Depth)
      omp_unset_nest_lock(&G.Lock);
    variables();
    controls();
    detached();

    int Sum = 0;
    omp_set_num_threads(9);
#pragma omp parallel reduction(task, + : Sum)
#pragma omp task in_reduction(+ : Sum)
    Sum += omp_get_num_threads();
    REQUIRE(Sum == 81);

    omp_set_max_active_levels(0);
#pragma omp parallel
    REQUIRE(omp_get_num_threads() == 1 && omp_get_max_active_levels() == 0);
  }
  EXPECT_NO_FAULT("generic");

#pragma omp target teams distribute parallel for num_teams(2) thread_limit(70)
  for (int I = 0; I < 140; ++I) {
    variables();
    controls();
    lockAndUnlock(G);
  }
  EXPECT_NO_FAULT("SPMD");
#pragma omp target exit data map(from : G)
  EXPECT_EQ(G.Count, 140, "under a nestable lock");
}
