// Threads whose regions map one array, with no data region around them, run their kernels together.
// REQUIRES: threads
// REQUIRES: simulated
// RUN: %compile -O2 %s -o %t && env FERRY_SIM_RECORD=%t.record %run %t
// RUN: %python %support/summarize_record.py %t.record | FileCheck %s
// CHECK: most threads with a kernel in flight: {{[2-4]}}
#include "../Inputs/expect.h"

enum { Threads = 4, Launches = 50, Steps = 200 };
static long Tallies[Threads];

int main(void) {
#pragma omp parallel num_threads(Threads)
  for (int Launch = 0, Me = omp_get_thread_num(); Launch < Launches; ++Launch) {
#pragma omp target map(tofrom : Tallies)
    for (int Step = 0; Step < Steps; ++Step)
      ++((volatile long *)Tallies)[Me];
  }
  for (int Id = 0; Id < Threads; ++Id)
    EXPECT_EQ(Tallies[Id], Launches * Steps, "thread %d", Id);
}
