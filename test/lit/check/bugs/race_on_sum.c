// A sum without a reduction is a race.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int Sum = 0;
#pragma omp target parallel for num_threads(N) BUG(map(Sum), reduction(+ : Sum))
  for (int I = 0; I < N; ++I)
    Sum += I;
  return Sum != N * (N - 1) / 2;
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:9:
// CHECK-SAME: data race: this {{read|write}} of byte 0 of 'Sum' (4 bytes, mapped at {{[^ ]*}}.c:7)
// CHECK-SAME: by team 0, thread {{[0-9]+}}, at {{[^ ]*}}.c:9
