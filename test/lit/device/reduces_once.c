// On the general runtime, each team of a combined reduction takes one block of the loop, and so
// reduces once. A schedule that the program names is kept.
// REQUIRES: gpu, !eager
// RUN: %compile -O0 %s -o %t && %run %t
// RUN: %compile -O2 -g --general-runtime %s -o %t && %run %t
#include "../Inputs/expect.h"

enum { Teams = 3, Threads = 64, Count = Teams * Threads * 5 };

int main(void) {
  int Owner[Count];
  long Sum = 0;
#pragma omp target teams distribute parallel for num_teams(Teams) thread_limit(Threads)            \
    reduction(+ : Sum)
  for (long I = 0; I < Count; ++I) {
    Owner[I] = omp_get_team_num();
    Sum += I;
  }
  for (int I = 0; I < Count; ++I)
    EXPECT_EQ(Owner[I], I / (Count / Teams), "iteration %d", I);

#pragma omp target teams distribute parallel for num_teams(Teams) thread_limit(Threads)            \
    reduction(+ : Sum) dist_schedule(static, Threads)
  for (int I = 0; I < Count; ++I) {
    Owner[I] = omp_get_team_num();
    Sum += I;
  }
  for (int I = 0; I < Count; ++I)
    EXPECT_EQ(Owner[I], I / Threads % Teams, "iteration %d", I);
  EXPECT_EQ(Sum, Count * (Count - 1), "both sums");
}
