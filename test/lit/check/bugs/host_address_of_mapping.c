// The host's address of mapped data is reported with the variable's name.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int A[N] = {0};
#pragma omp target data map(A)
  {
    int *P = BUG(A, omp_get_mapped_ptr(A, 0));
#pragma omp target is_device_ptr(P)
    P[1] = 1;
  }
  return A[1] != 1;
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:11:
// CHECK-SAME: is the host's address of byte 4 of 'A' (512 bytes, mapped at {{[^ ]*}}.c:7)
