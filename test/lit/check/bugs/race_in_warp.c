// Lanes of one warp race too.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int A[2] = {0}, B[2];
#pragma omp target parallel num_threads(2) map(A) map(from : B)
  {
    const int I = omp_get_thread_num();
    A[I] = 1;
    B[I] = A[BUG(1 - I, I)];
  }
}

// CHECK-DAG: error: kernel '{{[^']*}}' on device 0, team {{[0-9]+}}, thread
// CHECK-DAG: data race: this
// CHECK-DAG: of 'A' (8 bytes, mapped at
// CHECK-DAG: {{[^ ]*}}.c:10{{[:;]}}
// CHECK-DAG: {{[^ ]*}}.c:11{{[:;]}}
