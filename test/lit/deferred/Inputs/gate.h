// Flags through which a running kernel and the host hold each other up.
#pragma once

#include "../../Inputs/expect.h"

#include <sched.h>
#include <string.h>

#ifdef __cplusplus
extern "C"
#endif
    void *llvm_omp_target_alloc_host(size_t Bytes, int Device);

#define IS_RAISED(Flag) __scoped_atomic_load_n(Flag, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_SYSTEM)
#define SET_FLAG(Flag, Value)                                                                      \
  __scoped_atomic_store_n(Flag, Value, __ATOMIC_RELEASE, __MEMORY_SCOPE_SYSTEM)
#define RAISE(Flag) SET_FLAG(Flag, 1)
/// For a kernel.
#define SPIN_UNTIL(Flag)                                                                           \
  while (!IS_RAISED(Flag)) {                                                                       \
  }

static inline int *makeFlags(int Count) {
  return (int *)memset(llvm_omp_target_alloc_host(Count * sizeof(int), 0), 0, Count * sizeof(int));
}

/// Waits as MPI_Wait would: with no call of OpenMP.
static inline void awaitFlag(int *Flag) {
  while (!IS_RAISED(Flag))
    sched_yield();
}

/// A driver may load a kernel, or allocate, only while the GPU is idle. So \p Case first runs with
/// its first flag, which holds its kernels up, raised from the start.
static inline void runWarm(void (*Case)(int *Flags)) {
  enum { Count = 8 };
  int *Flags = makeFlags(Count);
  for (int Round = 0; Round < 2; ++Round) {
    for (int Index = 0; Index < Count; ++Index)
      SET_FLAG(&Flags[Index], Index == 0 && Round == 0);
    Case(Flags);
  }
}
