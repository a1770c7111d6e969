// map(to:) where tofrom was meant gives a warning.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int A[N] = {0};
#pragma omp target teams distribute parallel for map(BUG(to, tofrom) : A)
  for (int I = 0; I < N; ++I)
    A[I] += I;
}

// CHECK: warning: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:9:
// CHECK-SAME: lost data: 512 bytes that kernels wrote, from byte 0 of 'A'
// CHECK-SAME: (512 bytes, mapped at {{[^ ]*}}.c:7
// CHECK-SAME: are dropped at {{[^ ]*}}.c:7 with no copy back
