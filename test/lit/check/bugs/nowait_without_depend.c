// Deferred regions race unless a dependence orders them.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int A[N] = {0}, B[N];
#pragma omp target data map(A) map(from : B)
  for (int Round = 0; Round < 100; ++Round) {
#pragma omp target nowait depend(out : A)
    for (int I = 0; I < N; ++I)
      A[I] = I;
#pragma omp target nowait BUG(, depend(in : A))
    for (int I = 0; I < N; ++I)
      B[I] = A[I];
#pragma omp taskwait
  }
}

// CHECK-DAG: error: kernel '{{[^']*}}' on device 0, team {{[0-9]+}}, thread
// CHECK-DAG: of 'A' (512 bytes, mapped at
// CHECK-DAG: by another launch
// CHECK-DAG: {{[^ ]*}}.c:11{{[:;]}}
// CHECK-DAG: {{[^ ]*}}.c:14{{[:;]}}
