// A write of what another thread may still read is a race.
// RUN: %twins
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
#pragma omp barrier
      Out[I] = Tile[N - 1 - I];
#ifdef MENDED
#pragma omp barrier
#endif
      Tile[I] = 0;
    }
  }
}

// CHECK-DAG: error: kernel '{{[^']*}}' on device 0, team {{[0-9]+}}, thread
// CHECK-DAG: data race: this
// CHECK-DAG: put a barrier between them
// CHECK-DAG: {{[^ ]*}}.c:15{{[:;]}}
// CHECK-DAG: {{[^ ]*}}.c:19{{[:;]}}
