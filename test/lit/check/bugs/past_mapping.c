// A write just past a mapping is reported.
// RUN: %twins
// RUN: %optimized-twins
#include "../Inputs/twin.h"

int main(void) {
  int A[N];
#pragma omp target teams distribute parallel for map(from : A)
  for (int I = 0; I < BUG(N + 1, N); ++I)
    A[I] = I;
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:10:
// CHECK-SAME: illegal write of 4 bytes: {{.*}} is 0 bytes past the end of 'A'
// CHECK-SAME: (512 bytes, mapped at {{[^ ]*}}.c:8) [seed 1,
