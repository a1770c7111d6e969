// Allocations that are left at exit give one warning for their line.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  for (int I = 0; I < 3; ++I) {
    void *P = omp_target_alloc(40, 0);
    BUG((void)P, omp_target_free(P, 0));
  }
}

// CHECK: warning: leak: an allocation on device 0 (40 bytes, allocated at {{[^ ]*}}.c:7),
// CHECK-SAME: with 2 more like it, is still allocated at exit
