// A stencil that updates in place has a race between teams.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int A[N], B[N];
  fill(A);
  fill(B);
#pragma omp target teams distribute num_teams(4) thread_limit(1) map(A, B)
  for (int I = 1; I < N; ++I) {
    const int Left = A[I - 1];
    BUG(A, B)[I] = Left + 1;
  }
}

// CHECK-DAG: error: kernel '{{[^']*}}' on device 0, team {{[0-9]+}}, thread
// CHECK-DAG: of 'A' (512 bytes, mapped at
// CHECK-DAG: make both atomic, or order them with a lock
// CHECK-DAG: {{[^ ]*}}.c:12{{[:;]}}
// CHECK-DAG: {{[^ ]*}}.c:11{{[:;]}}
