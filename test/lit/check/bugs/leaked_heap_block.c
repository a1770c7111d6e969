// Blocks from a kernel's malloc that are left at exit give a warning.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
#pragma omp target parallel num_threads(2)
  {
    void *P = malloc(24);
    BUG((void)P, free(P));
  }
}

// CHECK: warning: leak: 48 bytes in 2 blocks from kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:8
