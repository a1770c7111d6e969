// An index from unwritten memory is reported before it faults.
// RUN: %twins
// RUN: %optimized-twins
#include "../Inputs/twin.h"

int main(void) {
  int Order[N], B[N];
  fill(Order);
#pragma omp target teams distribute parallel for map(BUG(alloc, to) : Order) map(from : B)
  for (int I = 0; I < N; ++I)
    B[Order[I]] = I;
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:11:
// CHECK-SAME: use of unwritten memory: byte {{[0-9]+}} of 'Order' (512 bytes, mapped at {{[^ ]*}}.c:9)
// CHECK-SAME: goes into an address
