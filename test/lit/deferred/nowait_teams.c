// Deferred regions may be created while earlier ones are running their teams.
// REQUIRES: threads
// RUN: %compile -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

enum { Rounds = 5, Regions = 64, Terms = 100 };

int main(void) {
  static long Sums[Regions];
  targetIsGpu();
  for (int Round = 0; Round < Rounds; ++Round) {
    for (int Region = 0; Region < Regions; ++Region) {
      long *Sum = &Sums[Region];
#pragma omp target teams distribute parallel for nowait map(Sum[0 : 1]) reduction(+ : Sum[0 : 1])
      for (int Term = 0; Term < Terms; ++Term)
        Sum[0] += Term;
    }
#pragma omp taskwait
  }
  for (int Region = 0; Region < Regions; ++Region)
    EXPECT_EQ(Sums[Region], Rounds * Terms * (Terms - 1) / 2, "region %d", Region);
}
