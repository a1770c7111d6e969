// A region is no part of the team of the thread that meets it, even on the host device.
// UNSUPPORTED: eager
// RUN: %compile -O2 %s -o %t && %run %t
// RUN: %if host %{ %compile -O0 %s -o %t && env OMP_MAX_ACTIVE_LEVELS=3 %run %t %}
#include "../Inputs/expect.h"

enum { Terms = 100, Sum = Terms * (Terms - 1) / 2 };

static void regions(int Me) {
  int Seen[7];
#pragma omp target map(from : Seen)
  {
    Seen[0] = omp_get_thread_num();
    Seen[1] = omp_get_num_threads() - 1;
    Seen[2] = omp_get_level();
    Seen[3] = omp_get_active_level();
    Seen[4] = omp_in_parallel();
    Seen[5] = omp_get_team_size(1) + 1;
    Seen[6] = omp_get_ancestor_thread_num(1) + 1;
  }
  for (int Index = 0; Index < COUNT_OF(Seen); ++Index)
    EXPECT_EQ(Seen[Index], 0, "routine %d on thread %d", Index, Me);

  int Inner = -1;
#pragma omp target map(from : Inner)
#pragma omp parallel
  if (omp_get_thread_num() == 0)
    Inner = omp_get_level();
  EXPECT_EQ(Inner, 1, "a region that starts with parallel, on thread %d", Me);

  int Total = 0, Singles = 0, Levels = 0;
#pragma omp target map(tofrom : Total, Singles, Levels)
  {
#pragma omp for
    for (int Term = 0; Term < Terms; ++Term)
      Total += Term;
#pragma omp single
    ++Singles;
#pragma omp barrier
    Levels = 10 * omp_get_level();
#pragma omp parallel num_threads(1)
    Levels += omp_get_level();
  }
  EXPECT_EQ(Total, Sum, "an orphaned loop on thread %d", Me);
  EXPECT_EQ(Singles, 1, "single on thread %d", Me);
  EXPECT_EQ(Levels, 1, "levels on thread %d", Me);

#pragma omp target teams distribute parallel for num_teams(2) reduction(+ : Total)
  for (int Term = 0; Term < Terms; ++Term)
    Total += Term;
  EXPECT_EQ(Total, 2 * Sum, "teams on thread %d", Me);
#pragma omp target teams distribute parallel for reduction(+ : Total)
  for (int Term = 0; Term < Terms; ++Term)
    Total += Term;
  EXPECT_EQ(Total, 3 * Sum, "teams without a clause on thread %d", Me);

  int Facts = 0;
#pragma omp target teams num_teams(1) thread_limit(2) map(tofrom : Total, Facts)
  {
    Facts = 100 * omp_get_num_teams() + 10 * omp_get_team_num() + omp_get_level();
#pragma omp distribute
    for (int Term = 0; Term < Terms; ++Term)
      Total += Term;
#pragma omp parallel
    if (omp_get_num_threads() > 2 || omp_get_thread_limit() > 2)
      Facts = -1;
  }
  EXPECT_EQ(Total, 4 * Sum, "one team on thread %d", Me);
  EXPECT_EQ(Facts, 100, "one team on thread %d", Me);
}

int main(void) {
  targetIsGpu();
#pragma omp parallel num_threads(6)
  {
    int Me = omp_get_thread_num();
    // Different counts, so that a barrier of the outer team would hang.
    for (int Time = 0; Time <= Me % 2; ++Time)
      regions(Me);
#pragma omp parallel num_threads(1)
    regions(Me);
    EXPECT_EQ(omp_get_thread_num(), Me, "the thread is back in its team");
    EXPECT_EQ(omp_get_level(), 1, "the thread is back at its level");
  }

  int Deferred = -1;
#pragma omp target map(from : Deferred) nowait
  Deferred = omp_get_thread_num() + omp_get_num_threads();
#pragma omp taskwait
  EXPECT_EQ(Deferred, 1, "a deferred region");
}
