// An update that overwrites a kernel's result gives a warning.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int A[N] = {0};
#pragma omp target data map(A)
  {
#pragma omp target
    A[7] = 1;
#ifdef MENDED
#pragma omp target update from(A)
#endif
    A[0] = 2;
#pragma omp target update to(A)
  }
}

// CHECK: warning: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:10:
// CHECK-SAME: lost data: 4 bytes that kernels wrote, from byte 28 of 'A'
// CHECK-SAME: (512 bytes, mapped at {{[^ ]*}}.c:7)
// CHECK-SAME: overwritten by the copy at {{[^ ]*}}.c:15
