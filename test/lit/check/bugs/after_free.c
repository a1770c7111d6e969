// A use after omp_target_free is reported.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int *Old = omp_target_alloc(sizeof(int), 0), Value = 0;
  omp_target_free(Old, 0);
  int *New = omp_target_alloc(sizeof(int), 0), *P = BUG(Old, New);
#pragma omp target is_device_ptr(P) map(from : Value)
  {
    *P = 1;
    Value = *P;
  }
  omp_target_free(New, 0);
  return Value != 1;
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:11:
// CHECK-SAME: is byte 0 of an allocation on device 0 (4 bytes, allocated at {{[^ ]*}}.c:6
// CHECK-SAME: and freed at {{[^ ]*}}.c:7)
