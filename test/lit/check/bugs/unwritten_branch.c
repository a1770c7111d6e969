// A branch on unwritten memory is reported at the read, though a call lies between.
// RUN: %twins
#include "../Inputs/twin.h"

static int choose(int Flag) {
  if (Flag)
    return 1;
  return 2;
}

int main(void) {
  int Flags[N] = {0}, Result = 0;
#pragma omp target map(BUG(alloc, to) : Flags) map(from : Result)
  Result = choose(Flags[5]);
  return Result != 2;
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:14:
// CHECK-SAME: use of unwritten memory: byte 20 of 'Flags' (512 bytes, mapped at {{[^ ]*}}.c:13)
// CHECK-SAME: decides a branch at {{[^ ]*}}.c:6
