// A section that is shorter than the loop is reported.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int *A = calloc(N, sizeof(int));
#pragma omp target teams distribute parallel for map(A[0 : BUG(N / 2, N)])
  for (int I = 0; I < N; ++I)
    ++A[I];
  free(A);
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:9:
// CHECK-SAME: bytes past the end of 'A[0:N / 2]' (256 bytes, mapped at {{[^ ]*}}.c:7)
