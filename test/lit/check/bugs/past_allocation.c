// A write past a small allocation is reported, though the runtime rounds its size up.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int *P = omp_target_alloc(3 * sizeof(int), 0);
#pragma omp target is_device_ptr(P)
  P[BUG(3, 2)] = 1;
  int Last = 0;
  omp_target_memcpy(&Last, P + 2, sizeof Last, 0, 0, omp_get_initial_device(), 0);
  omp_target_free(P, 0);
  return Last != 1;
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:8:
// CHECK-SAME: is 0 bytes past the end of an allocation on device 0
// CHECK-SAME: (12 bytes, allocated at {{[^ ]*}}.c:6)
