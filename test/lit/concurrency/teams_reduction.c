// Many host threads launch one teams reduction at once. Its records and counters belong to one
// launch, and start clean for the next.
// UNSUPPORTED: eager && !exhaustive
// REQUIRES: threads
// RUN: %compile -DWARP_SIZE=%warp-size -O0 %s -o %t
// RUN: %run %t plain 1 %if check || thread %{4%} && %run %t plain 8 %if check || thread %{4%}
// RUN: %run %t plain 64 %if check || thread %{1%} %else %{%if amd %{10%}%}
// RUN: %run %t openmp 1 %if check || thread %{4%} && %run %t openmp 8 %if check || thread %{4%}
// RUN: %run %t openmp 64 %if check || thread %{1%} %else %{%if amd %{10%}%}
// RUN: %compile -DWARP_SIZE=%warp-size -O2 %s -o %t
// RUN: %run %t plain 1 %if check || thread %{4%} && %run %t plain 8 %if check || thread %{4%}
// RUN: %run %t plain 64 %if check || thread %{1%} %else %{%if amd %{10%}%}
// RUN: %run %t openmp 1 %if check || thread %{4%} && %run %t openmp 8 %if check || thread %{4%}
// RUN: %run %t openmp 64 %if check || thread %{1%} %else %{%if amd %{10%}%}
// Simulated wavefronts cost several times as much as warps, so 64 threads launch fewer there.
// The checker and ThreadSanitizer see a race without its having to strike.
#include "Inputs/launchers.h"

enum { TwoWarps = 2 * WARP_SIZE, Count = 3 * TwoWarps + 8 };

static void launch(int Seed) {
  const long First = 1000L * Seed;
  long Sum = 7, Fewest = Count;
  int Where = HostFallback;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(TwoWarps)               \
    reduction(+ : Sum) reduction(min : Fewest) map(from : Where)
  for (int I = 0; I < Count; ++I) {
    Sum += First + I;
    Fewest = omp_get_num_threads() < Fewest ? omp_get_num_threads() : Fewest;
    if (I == 0)
      Where = currentProcessor();
  }
  EXPECT_EQ(Sum, 7 + Count * First + Count * (Count - 1) / 2, "launch %d", Seed);
  EXPECT(Where != HostFallback, "launch %d", Seed);
  if (Where == Gpu)
    EXPECT_EQ(Fewest, TwoWarps, "threads of a team, launch %d", Seed);
}

int main(int Argc, char **Argv) { return launchFromThreads(Argc, Argv, launch); }
