// Deferred regions of one kernel do not disturb each other.
// REQUIRES: threads
// RUN: %compile -DWARP_SIZE=%warp-size -O0 %s -o %t && %run %t
// RUN: %compile -DWARP_SIZE=%warp-size -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

enum { Regions = 24, Rounds = 5, Rows = 3, Columns = 80 };

static void launch(long *Result, long Base) {
#pragma omp target teams distribute nowait num_teams(2) thread_limit(3 * WARP_SIZE)                \
    map(Result[ : 1]) reduction(+ : Result[0])
  for (int R = 0; R < Rows; ++R) {
    long Local[Columns], Sum = 0;
    stayGeneric();
#pragma omp parallel for
    for (int C = 0; C < Columns; ++C)
      Local[C] = Base + C;
#pragma omp parallel for reduction(+ : Sum)
    for (int C = 0; C < Columns; ++C)
      Sum += Local[Columns - 1 - C];
    Result[0] += Sum;
  }
}

int main(void) {
  targetIsGpu();
  for (int Round = 0; Round < Rounds; ++Round) {
    long Results[Regions] = {0};
    for (int I = 0; I < Regions; ++I)
      launch(&Results[I], 1000L * Round + I);
#pragma omp taskwait
    for (int I = 0; I < Regions; ++I)
      EXPECT_EQ(Results[I], Rows * (Columns * (1000L * Round + I) + Columns * (Columns - 1) / 2),
                "round %d, region %d", Round, I);
  }
}
