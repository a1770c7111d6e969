// While one thread deletes and remaps an array, others copy it back: none ever reads freed or
// recycled storage, or a half-made copy.
// The checker rightly reports a kernel whose data is deleted under it.
// REQUIRES: threads
// UNSUPPORTED: check
// RUN: %compile -O2 %s -o %t && %run %t
// RUN: env FERRY_POOL_SIZE=0 %run %t
#include "../Inputs/expect.h"

#include <sched.h>
#include <string.h>

enum { Threads = 4, Rounds = 150, Length = 2048, Slice = Length / Threads, Good = 7 };
static int Shared[Length];

int main(void) {
  targetIsGpu();
  for (int Index = 0; Index < Length; ++Index)
    Shared[Index] = Good;

#pragma omp parallel num_threads(Threads)
  for (int Round = 0, Me = omp_get_thread_num(); Round < Rounds; ++Round) {
#pragma omp target enter data map(to : Shared)
    if (Me == 0) {
#pragma omp target exit data map(delete : Shared)
      // This takes the storage that has just been freed, if the runtime lets it.
      int Junk[Length];
      memset(Junk, 0xee, sizeof Junk);
#pragma omp target map(to : Junk)
      Junk[0] = 0;
    } else if (Round % 2) {
#pragma omp target update from(Shared[Me * Slice : Slice])
#pragma omp target exit data map(from : Shared)
    } else {
      int Seen = 0;
#pragma omp target map(tofrom : Shared) map(from : Seen)
      Seen = Shared[Length - 1];
      EXPECT_EQ(Seen, Good, "the kernel's view in round %d", Round);
    }
    for (int Index = Me * Slice; Index < (Me + 1) * Slice; ++Index)
      EXPECT_EQ(((volatile int *)Shared)[Index], Good, "element %d in round %d", Index, Round);
    sched_yield();
  }
}
