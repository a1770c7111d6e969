// A barrier in a loop whose count differs within a warp is reported.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int Rounds = 0;
#pragma omp target map(Rounds)
  {
    Rounds = 2;
#pragma omp parallel num_threads(N / 2)
    for (int Round = BUG(omp_get_thread_num() % 2, 0); Round < Rounds; ++Round) {
#pragma omp barrier
    }
  }
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:12:
// CHECK-SAME: not all of the 64 threads reach this barrier:
