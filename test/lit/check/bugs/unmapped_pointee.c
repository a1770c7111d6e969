// A host pointer in a mapped struct is reported when a kernel follows it.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int A[N] = {0};
  struct {
    int *Data;
  } List = {A};
#pragma omp target map(to : List) BUG(, map(List.Data[0 : N]))
  List.Data[1] = 1;
  return A[1] != 1;
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:11:
// CHECK-SAME: illegal write of 4 bytes: {{.*}} is host memory that is not mapped to the device
