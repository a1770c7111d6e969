// A copy between allocations carries the unwritten state.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int *From = omp_target_alloc(2 * sizeof(int), 0), Value = 0;
  int *To = omp_target_alloc(2 * sizeof(int), 0);
  omp_target_memcpy(From, &Value, sizeof Value, 0, 0, 0, omp_get_initial_device());
  omp_target_memcpy(To, From, 2 * sizeof(int), 0, 0, 0, 0);
#pragma omp target is_device_ptr(To) map(from : Value)
  Value = To[BUG(1, 0)] << 1;
  omp_target_free(From, 0);
  omp_target_free(To, 0);
  return Value;
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:11:
// CHECK-SAME: use of unwritten memory: byte 4 of an allocation on device 0
// CHECK-SAME: (8 bytes, allocated at {{[^ ]*}}.c:7)
