// A write past a launch's dynamic shared memory is reported.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
#pragma omp target parallel num_threads(N) ompx_dyn_cgroup_mem(BUG(N, N * sizeof(int)))
  {
    int *Tile = llvm_omp_target_dynamic_shared_alloc();
    Tile[omp_get_thread_num()] = 1;
  }
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:9:
// CHECK-SAME: bytes past the end of the launch's 128 bytes of dynamic shared memory
