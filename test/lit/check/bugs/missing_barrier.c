// A read of what another thread writes, with no barrier between, is a race.
// RUN: %twins
// RUN: %optimized-twins
#include "../Inputs/twin.h"

int main(void) {
  int Out[N];
#pragma omp target teams num_teams(1) thread_limit(2 * N) map(from : Out)
  {
    int Tile[N];
#pragma omp parallel num_threads(N)
    {
      const int I = omp_get_thread_num();
      Tile[I] = I;
#ifdef MENDED
#pragma omp barrier
#endif
      Out[I] = Tile[N - 1 - I];
    }
  }
}

// CHECK-DAG: error: kernel '{{[^']*}}' on device 0, team {{[0-9]+}}, thread
// CHECK-DAG: data race: this
// CHECK-DAG: put a barrier between them
// CHECK-DAG: {{[^ ]*}}.c:14{{[:;]}}
// CHECK-DAG: {{[^ ]*}}.c:18{{[:;]}}
