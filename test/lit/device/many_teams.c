// A reduction over 3,000 teams is right, and leaves its counters ready for the next launch.
// REQUIRES: gpu
// UNSUPPORTED: eager
// RUN: %compile -O0 %s -o %t && %run %t
// RUN: %compile -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

enum { Teams = 3000, Threads = 4, Count = Teams * Threads };

static void spmd(long Base) {
  long Sum = 0;
  int Launched = 0;
#pragma omp target teams distribute parallel for num_teams(Teams) thread_limit(Threads)            \
    reduction(+ : Sum) reduction(max : Launched)
  for (int I = 0; I < Count; ++I) {
    Sum += Base + I;
    Launched = omp_get_num_teams();
  }
  EXPECT_EQ(Launched, Teams, "SPMD");
  EXPECT_EQ(Sum, Base * Count + (long)Count * (Count - 1) / 2, "SPMD, from %ld", Base);
}

static void generic(long Base) {
  long Sum = 0;
  int Launched = 0;
#pragma omp target teams distribute num_teams(Teams) thread_limit(1) reduction(+ : Sum)            \
    reduction(max : Launched)
  for (int I = 0; I < Count; ++I) {
    stayGeneric();
    Sum += Base + I;
    Launched = omp_get_num_teams();
  }
  EXPECT_EQ(Launched, Teams, "generic");
  EXPECT_EQ(Sum, Base * Count + (long)Count * (Count - 1) / 2, "generic, from %ld", Base);
}

int main(void) {
  for (long Base = 1; Base <= 2; ++Base) {
    spmd(Base);
    generic(Base);
  }
}
