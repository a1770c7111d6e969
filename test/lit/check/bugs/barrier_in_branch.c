// A barrier that some threads skip is reported, though hardware lets the rest through.
// RUN: %twins
// RUN: %optimized-twins
#include "../Inputs/twin.h"

int main(void) {
#pragma omp target parallel num_threads(N)
  if (omp_get_thread_num() < BUG(N / 2, N)) {
#pragma omp barrier
  }
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:9:
// CHECK-SAME: not all of the 128 threads reach this barrier: thread {{[0-9]+}} has left the region
