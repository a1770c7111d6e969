// A write past a team's array is reported, though other shared memory follows it.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
#pragma omp target teams num_teams(2) thread_limit(N)
  {
    int Tile[N];
#pragma omp parallel for
    for (int I = 0; I < N; ++I)
      Tile[I + BUG(1, 0)] = I;
    (void)Tile;
  }
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:11:
// CHECK-SAME: 0 bytes past the end of the 512-byte shared variable
