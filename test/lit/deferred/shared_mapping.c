// A thread that shares a new mapping waits for its copy, and not for its creator's kernel.
// REQUIRES: threads
// RUN: %compile -O2 %s -o %t && %run %t
#include "Inputs/gate.h"

static long Table[512] = {[511] = 7};

static void shareWithARunningKernel(int *Flags) {
  int *Go = &Flags[0], *Started = &Flags[1];
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
#pragma omp target map(to : Table) is_device_ptr(Go, Started)
    {
      SET_FLAG(Started, Table[511]);
      SPIN_UNTIL(Go)
    }
  } else {
    awaitFlag(Started);
    long Seen = 0;
#pragma omp target map(to : Table) map(from : Seen)
    Seen = Table[511];
    EXPECT_EQ(Seen, 7, "the creator's copy");
    RAISE(Go);
  }
}

int main(void) {
  targetIsGpu();
  runWarm(shareWithARunningKernel);
}
