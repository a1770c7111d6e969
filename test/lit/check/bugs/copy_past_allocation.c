// A routine that copies past an allocation is reported.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int A[N];
  fill(A);
  int *P = omp_target_alloc(4 * sizeof(int), 0);
  const int Host = omp_get_initial_device();
  omp_target_memcpy(P, A, BUG(5, 4) * sizeof(int), 0, 0, 0, Host);
  omp_target_free(P, 0);
}

// CHECK: error: at {{[^ ]*}}.c:10: illegal write of 20 bytes by a copy:
// CHECK-SAME: (16 bytes, allocated at {{[^ ]*}}.c:8), and the access runs past its end
