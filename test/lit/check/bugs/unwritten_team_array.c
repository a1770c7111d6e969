// An element of a team's array that no thread has set is reported.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int Sum = 0;
#pragma omp target teams num_teams(1) thread_limit(N) map(Sum)
  {
    int Tile[N];
#pragma omp parallel for
    for (int I = BUG(1, 0); I < N; ++I)
      Tile[I] = 1;
    for (int I = 0; I < N; ++I)
      Sum += Tile[I];
  }
  return Sum != N;
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:14:
// CHECK-SAME: use of unwritten memory: byte 0 of the 512-byte shared variable
