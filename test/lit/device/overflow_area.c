// A team's large variable goes to the launch's overflow area, not to the device heap, and each
// launch leaves that area free for the next.
// REQUIRES: lazy
// RUN: %compile -O2 %s -o %t && %run %t
// RUN: env LIBOMPTARGET_HEAP_SIZE=4096 %run %t
// RUN: env LIBOMPTARGET_HEAP_SIZE=4096 FERRY_OVERFLOW_SIZE=4096 not --crash %run %t 2>&1 | FileCheck %s
// CHECK: no room for a local variable of 262144 bytes
#include "../Inputs/expect.h"

enum { Teams = 4, Length = 65536, Step = 1024 };

int main(void) {
  for (int Round = 0; Round < 10; ++Round) {
    int Sums[Teams];
#pragma omp target teams distribute num_teams(Teams) map(from : Sums)
    for (int T = 0; T < Teams; ++T) {
      int Local[Length], Sum = 0;
#pragma omp parallel for
      for (int I = 0; I < Length; I += Step)
        Local[I] = Round + T;
      for (int I = 0; I < Length; I += Step)
        Sum += Local[I];
      Sums[T] = Sum;
    }
    for (int T = 0; T < Teams; ++T)
      EXPECT_EQ(Sums[T], (Round + T) * (Length / Step), "round %d, team %d", Round, T);
  }
}
