// The thread that meets a nowait region goes on at once, independent regions run together, and what
// a region captured outlives its scope. Here the regions cannot end until the thread lets them.
// REQUIRES: threads
// RUN: %compile -O2 %s -o %t && %run %t
// RUN: %compile -O0 -fno-plt -Wl,-z,now,-z,relro %s -o %t && %run %t
#include "Inputs/gate.h"

#include <pthread.h>

enum { Regions = 3, Terms = 100 };
static long Sums[Regions];

__attribute__((noinline)) static void start(int Id, int *Started, int *Go) {
  int Captured[Terms];
  for (int Term = 0; Term < Terms; ++Term)
    Captured[Term] = Id + Term;
  long *Sum = &Sums[Id];
#pragma omp target nowait firstprivate(Captured) is_device_ptr(Started, Go) map(Sum[0 : 1])        \
    depend(out : Sums[Id])
  {
    RAISE(Started);
    SPIN_UNTIL(Go)
    for (int Term = 0; Term < Terms; ++Term)
      *Sum += Captured[Term];
  }
  memset(escape(Captured), 0xff, sizeof Captured);
}

static void startAndRelease(int *Flags) {
  memset(Sums, 0, sizeof Sums);
  for (int Id = 0; Id < Regions; ++Id)
    start(Id, &Flags[1 + Id], Flags);
  for (int Id = 0; Id < Regions; ++Id)
    awaitFlag(&Flags[1 + Id]);
  RAISE(Flags);
  for (int Id = 0; Id < Regions; ++Id) {
#pragma omp task depend(in : Sums[Id])
    EXPECT_EQ(Sums[Id], Id * Terms + Terms * (Terms - 1) / 2, "region %d", Id);
  }
#pragma omp taskwait
}

static void *run(void *Unused) {
  runWarm(startAndRelease);
  return Unused;
}

int main(void) {
  targetIsGpu();
  run(NULL);
  for (int Round = 0; Round < 2; ++Round) {
    pthread_t Passing;
    pthread_create(&Passing, NULL, run, NULL);
    pthread_join(Passing, NULL);
  }
#pragma omp parallel num_threads(2)
#pragma omp critical
  run(NULL);
}
