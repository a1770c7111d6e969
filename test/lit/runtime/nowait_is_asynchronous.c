// The thread that meets a nowait region goes on at once, independent regions run together, and what
// a region captured outlives its scope. Here the regions cannot end until the thread lets them.
// REQUIRES: threads
// RUN: %compile -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <sched.h>
#include <string.h>

void *llvm_omp_target_alloc_host(size_t Bytes, int Device);

enum { Regions = 3, Terms = 100 };
static long Sums[Regions];

#define LOAD(Flag) __scoped_atomic_load_n(Flag, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_SYSTEM)
#define RAISE(Flag) __scoped_atomic_store_n(Flag, 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_SYSTEM)

__attribute__((noinline)) static void start(int Id, int *Started, int *Go) {
  int Captured[Terms];
  for (int Term = 0; Term < Terms; ++Term)
    Captured[Term] = Id + Term;
  long *Sum = &Sums[Id];
#pragma omp target nowait firstprivate(Captured) is_device_ptr(Started, Go) map(Sum[0 : 1])        \
    depend(out : Sums[Id])
  {
    RAISE(Started);
    while (!LOAD(Go)) {
    }
    for (int Term = 0; Term < Terms; ++Term)
      *Sum += Captured[Term];
  }
  memset(escape(Captured), 0xff, sizeof Captured);
}

int main(void) {
  targetIsGpu();
  int *Flags = memset(llvm_omp_target_alloc_host((Regions + 1) * sizeof(int), 0), 0,
                      (Regions + 1) * sizeof(int));
  int *Go = &Flags[Regions];
  // A driver may load a kernel, or allocate, only while the GPU is idle. The first round is for
  // that.
  for (int Round = 0; Round < 2; ++Round) {
    memset(Sums, 0, sizeof Sums);
    memset(Flags, 0, Regions * sizeof(int));
    *Go = Round == 0;
    for (int Id = 0; Id < Regions; ++Id)
      start(Id, &Flags[Id], Go);
    for (int Id = 0; Id < Regions; ++Id)
      while (!LOAD(&Flags[Id]))
        sched_yield();
    RAISE(Go);
    for (int Id = 0; Id < Regions; ++Id) {
#pragma omp task depend(in : Sums[Id])
      EXPECT_EQ(Sums[Id], Id * Terms + Terms * (Terms - 1) / 2, "region %d", Id);
    }
#pragma omp taskwait
  }
}
