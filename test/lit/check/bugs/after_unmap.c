// A use after unmap is reported, though the same amount was mapped again since.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int A[N] = {0}, B[N] = {0};
#pragma omp target enter data map(to : A)
  int *OnDevice = omp_get_mapped_ptr(A, 0);
#ifndef MENDED
#pragma omp target exit data map(from : A)
#endif
#pragma omp target is_device_ptr(OnDevice) map(B)
  B[0] = OnDevice[2];
#pragma omp target exit data map(from : A)
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:13:
// CHECK-SAME: is byte 8 of 'A' (512 bytes, mapped at {{[^ ]*}}.c:7
// CHECK-SAME: and unmapped at {{[^ ]*}}.c:10)
