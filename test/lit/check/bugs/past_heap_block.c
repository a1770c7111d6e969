// A write past a block from a kernel's malloc is reported.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int Index = BUG(5, 4);
#pragma omp target
  {
    int *P = malloc(5 * sizeof(int));
    P[Index] = 1;
    free(P);
  }
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:10:
// CHECK-SAME: 0 bytes past the end of the 20-byte block
// CHECK-SAME: that a kernel allocated at {{[^ ]*}}.c:9
