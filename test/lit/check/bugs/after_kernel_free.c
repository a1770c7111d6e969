// A use after a kernel's free is reported.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int Value = 0;
#pragma omp target map(from : Value)
  {
    int *Old = malloc(sizeof(int));
    free(Old);
    int *New = malloc(sizeof(int));
    *New = 1;
    Value = *BUG(Old, New);
    free(New);
  }
  return Value != 1;
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:13:
// CHECK-SAME: is in freed memory: the 4-byte block that a kernel allocated at {{[^ ]*}}.c:9
// CHECK-SAME: and freed at {{[^ ]*}}.c:10
