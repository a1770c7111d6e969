// A shared variable that fits nowhere is an error that gives its size and the remedy.
// REQUIRES: gpu
// RUN: %compile -O2 %s -o %t
// RUN: not --crash %run %t 2>&1 | FileCheck %s
// CHECK: ferry: error: team 0 has no room for a local variable of 1073741824 bytes {{.*}}; raise LIBOMPTARGET_HEAP_SIZE
#include "../Inputs/expect.h"

/// Not inlined, so that the host's copy of it leaves the stack of main() alone.
__attribute__((noinline)) static void useHugeArray(void) {
  char Huge[1 << 30];
  *(char *)escape(Huge) = 1;
}

int main(void) {
#pragma omp target
  useHugeArray();
}
