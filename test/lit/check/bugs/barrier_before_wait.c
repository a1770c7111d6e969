// A barrier before the wait does not let a thread read another's copy.
// RUN: %twins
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
#pragma omp barrier
    ferry_async_wait(0);
    B[I] = Tile[N - 1 - I];
  }
  return B[0] != N - 1;
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:22:
// CHECK-SAME: {{read before the wait|data race}}:
// CHECK-SAME: at {{[^ ]*}}.c:17
