// A block from a kernel's malloc is unwritten, even if it was used before.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int Value = 0;
#pragma omp target map(from : Value)
  {
    free(calloc(1, sizeof(int)));
    int *P = BUG(malloc(sizeof(int)), calloc(1, sizeof(int)));
    Value = *P + 1;
    free(P);
  }
  return Value != 1;
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:11:
// CHECK-SAME: use of unwritten memory: byte 0 of the 4-byte block
// CHECK-SAME: that a kernel allocated at {{[^ ]*}}.c:10
