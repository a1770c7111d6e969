// map(from:) where tofrom was meant is reported.
// RUN: %twins
// RUN: %optimized-twins
#include "../Inputs/twin.h"

int main(void) {
  double A[N] = {0};
#pragma omp target teams distribute parallel for map(BUG(from, tofrom) : A)
  for (int I = 0; I < N; ++I)
    A[I] += 0.5;
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:10:
// CHECK-SAME: use of unwritten memory: byte {{[0-9]+}} of 'A' (1024 bytes, mapped at {{[^ ]*}}.c:8)
