// The part of an array that an update left out is reported.
// RUN: %twins
// RUN: %optimized-twins
#include "../Inputs/twin.h"

int main(void) {
  int A[N], Sum = 0;
  fill(A);
#pragma omp target data map(alloc : A)
  {
#pragma omp target update to(A[0 : BUG(N - 1, N)])
#pragma omp target teams distribute parallel for reduction(+ : Sum)
    for (int I = 0; I < N; ++I)
      Sum += A[I];
  }
  return Sum != N * (N - 1) / 2;
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:14:
// CHECK-SAME: use of unwritten memory: byte 508 of 'A' (512 bytes, mapped at {{[^ ]*}}.c:9)
