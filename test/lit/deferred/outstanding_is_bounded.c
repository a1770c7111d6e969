// A thread that makes deferred regions and never waits holds no more memory for more of them.
// UNSUPPORTED: sanitized, gpu
// RUN: %compile -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <malloc.h>

enum { Regions = 100000 };
static long Cell[1];

static size_t heapBytes(void) { return mallinfo2().uordblks + mallinfo2().hblkhd; }

static void makeRegions(void) {
  const size_t Before = heapBytes();
  for (int Region = 0; Region < Regions; ++Region) {
#pragma omp target nowait depend(inout : Cell)
    ++Cell[0];
#pragma omp target nowait
    {
    }
  }
  EXPECT(heapBytes() < Before + (16 << 20), "it grew by %zu bytes", heapBytes() - Before);
#pragma omp taskwait
}

int main(void) {
  targetIsGpu();
#pragma omp target data map(Cell)
  {
    makeRegions();
#pragma omp task
    makeRegions();
#pragma omp parallel num_threads(2)
#pragma omp single
    makeRegions();
  }
  EXPECT_EQ(Cell[0], 3 * Regions, "all links");
}
