// Ferry's own heap lends nearly all of its size, refuses more, and reports a wrong free.
// REQUIRES: amd
// RUN: %compile -O2 %s -o %t
// RUN: env LIBOMPTARGET_HEAP_SIZE=1048576 %run %t
// RUN: not --crash %run %t twice 2>&1 | FileCheck %s
// RUN: not --crash %run %t foreign 2>&1 | FileCheck %s
// CHECK: ferry: error: a kernel frees 0x{{[0-9a-f]+}}, which is not a block of the device heap or is free already
#include "../Inputs/expect.h"

#include <stdint.h>

enum { HeapBytes = 1 << 20 };

static int fits(size_t Bytes) {
  void *Block = escape(malloc(Bytes));
  free(Block);
  return Block != NULL;
}

int main(int Argc, char **Argv) {
  const int Misuse = Argc > 1 ? Argv[1][0] : 0;
  int Faults = -1;
#pragma omp target map(Faults)
  {
    Faults = !fits(HeapBytes * 99L / 100) + fits(HeapBytes) + fits(SIZE_MAX);
    // Small blocks start in one eighth of it.
    void *Small = malloc(0);
    Faults += !Small + !fits(HeapBytes * 86L / 100);
    void *Again = escape(Small);
    free(Small);
    if (Misuse)
      free(Misuse == 't' ? Again : escape(&Faults));
  }
  EXPECT_EQ(Faults, 0, "the heap's size");
}
