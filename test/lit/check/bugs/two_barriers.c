// Threads that wait at different barriers are reported.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
#pragma omp target parallel num_threads(N)
  {
    if (omp_get_thread_num() < BUG(N / 2, N)) {
#pragma omp barrier
    }
#pragma omp barrier
  }
}

// CHECK-DAG: error: kernel '{{[^']*}}' on device 0, team {{[0-9]+}}, thread
// CHECK-DAG: not all of the 128 threads reach this barrier:
// CHECK-DAG: waits at another
// CHECK-DAG: {{[^ ]*}}.c:9{{[:;]}}
// CHECK-DAG: {{[^ ]*}}.c:11{{[:;]}}
