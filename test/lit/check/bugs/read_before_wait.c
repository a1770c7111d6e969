// A read of an asynchronous copy's destination before its wait is reported.
// RUN: %twins
// RUN: %optimized-twins
#include "../Inputs/twin.h"
#include <ferry/async_copy.h>

#pragma omp begin declare target
__attribute__((loader_uninitialized)) int Tile[N];
#pragma omp allocate(Tile) allocator(omp_pteam_mem_alloc)
#pragma omp end declare target

int main(void) {
  int A[N], B[N];
  fill(A);
#pragma omp target parallel num_threads(N) map(to : A) map(from : B)
  {
    const int I = omp_get_thread_num();
    ferry_async_copy(&Tile[I], &A[I], sizeof(int));
    ferry_async_mark();
    BUG(, ferry_async_wait(0));
    B[I] = Tile[I];
  }
  return B[9] != 9;
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:21:
// CHECK-SAME: read before the wait: byte {{[0-9]+}} of the 512-byte shared variable
// CHECK-SAME: started at {{[^ ]*}}.c:18
