// An atomic update of an unwritten counter is reported.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int Count = 0;
#pragma omp target teams distribute parallel for map(BUG(from, tofrom) : Count)
  for (int I = 0; I < N; ++I) {
#pragma omp atomic
    ++Count;
  }
  return Count != N;
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:10:
// CHECK-SAME: use of unwritten memory: byte 0 of 'Count' (4 bytes, mapped at {{[^ ]*}}.c:7)
