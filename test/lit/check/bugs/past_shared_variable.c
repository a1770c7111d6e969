// A read before a variable in shared memory is reported, though another lies there.
// RUN: %twins
// RUN: %optimized-twins
#include "../Inputs/twin.h"

#pragma omp begin declare target
__attribute__((loader_uninitialized)) int Left[N], Right[N];
#pragma omp allocate(Left, Right) allocator(omp_pteam_mem_alloc)
#pragma omp end declare target

int main(void) {
  int Out[N];
#pragma omp target parallel num_threads(N) map(from : Out)
  {
    const int I = omp_get_thread_num();
    Left[I] = Right[I] = I;
#pragma omp barrier
    Out[I] = Left[N - 1 - I] + Right[BUG(I - 1, (I + N - 1) % N)];
  }
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:18:
// CHECK-SAME: 4 bytes before the 512-byte shared variable
