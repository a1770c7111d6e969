// map(alloc:) where to was meant is reported.
// RUN: %twins
// RUN: %optimized-twins
#include "../Inputs/twin.h"

int main(void) {
  int A[N], B[N];
  fill(A);
#pragma omp target teams distribute parallel for map(BUG(alloc, to) : A) map(from : B)
  for (int I = 0; I < N; ++I)
    B[I] = 2 * A[I];
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:11:
// CHECK-SAME: use of unwritten memory: byte {{[0-9]+}} of 'A' (512 bytes, mapped at {{[^ ]*}}.c:9)
// CHECK-SAME: goes into a stored result at {{[^ ]*}}.c:11
