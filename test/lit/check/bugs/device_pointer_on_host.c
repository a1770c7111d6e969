// A device pointer is reported when the host follows it.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int A[N] = {0}, Value = 0;
#pragma omp target data map(to : A)
  {
    const int *P = BUG(omp_get_mapped_ptr(A, 0), A);
    Value = P[3];
  }
  return Value;
}

// CHECK: error: {{.*}}the host touched device memory at
// CHECK-SAME: byte 12 of 'A' (512 bytes, mapped at {{[^ ]*}}.c:7), at {{[^ ]*}}.c:10
