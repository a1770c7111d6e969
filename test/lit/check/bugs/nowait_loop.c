// A loop that needs the results of a nowait loop has a race.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int A[N] = {0}, B[N];
#pragma omp target parallel num_threads(N) map(A) map(from : B)
  {
#pragma omp for BUG(nowait, )
    for (int I = 0; I < N; ++I)
      A[I] = I;
#pragma omp for
    for (int I = 0; I < N; ++I)
      B[I] = A[N - 1 - I];
  }
}

// CHECK-DAG: error: kernel '{{[^']*}}' on device 0, team {{[0-9]+}}, thread
// CHECK-DAG: data race: this
// CHECK-DAG: of 'A' (512 bytes, mapped at
// CHECK-DAG: {{[^ ]*}}.c:11{{[:;]}}
// CHECK-DAG: {{[^ ]*}}.c:14{{[:;]}}
