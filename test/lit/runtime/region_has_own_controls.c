// A region neither sees nor changes the host's control variables, and is in no league of the
// host's.
// RUN: %compile -O2 %s -o %t && %run %t
// RUN: %if host %{ env OMP_NUM_THREADS=3 OMP_SCHEDULE=guided,5 OMP_MAX_ACTIVE_LEVELS=3 %run %t %}
#include "../Inputs/expect.h"

enum { Threads, Dynamic, Schedule, Chunk, Teams, TeamsLimit, Kinds };

#pragma omp begin declare target
static void readControls(int *Into) {
  omp_sched_t Kind;
  omp_get_schedule(&Kind, &Into[Chunk]);
  Into[Schedule] = (int)Kind;
  Into[Threads] = omp_get_max_threads();
  Into[Dynamic] = omp_get_dynamic();
  Into[Teams] = omp_get_max_teams();
  Into[TeamsLimit] = omp_get_teams_thread_limit();
}
#pragma omp end declare target

static void expectSame(const int *Got, const int *Wanted, const char *Case) {
  for (int Index = 0; Index < Kinds; ++Index)
    EXPECT_EQ(Got[Index], Wanted[Index], "variable %d %s", Index, Case);
}

static void controls(void) {
  int Initial[Kinds], Hosts[Kinds], Now[Kinds], Own = 0;
#pragma omp target map(from : Initial)
  readControls(Initial);
  readControls(Hosts);
  if (!targetIsGpu())
    expectSame(Initial, Hosts, "starts as the environment says");

  omp_set_num_threads(7);
  omp_set_schedule(omp_sched_dynamic, 11);
  omp_set_num_teams(5);
  omp_set_teams_thread_limit(1);
  readControls(Hosts);
#pragma omp target map(from : Now, Own)
  {
    readControls(Now);
    omp_set_num_threads(1);
    omp_set_dynamic(1);
    omp_set_schedule(omp_sched_guided, 2);
    Own = omp_get_max_threads();
  }
  expectSame(Now, Initial, "after the host has set its own");
  EXPECT_EQ(Own, 1, "a region's own value");
  readControls(Now);
  expectSame(Now, Hosts, "of the host, after a region has set its own");
#pragma omp target map(from : Now)
  readControls(Now);
  expectSame(Now, Initial, "in the next region");
}

static void inTeam(void) {
  int League[2] = {0}, Sum = 0;
#pragma omp target map(from : League)
  League[0] = omp_get_num_teams(), League[1] = omp_get_team_num();
  EXPECT(League[0] == 1 && League[1] == 0, "the league of a region without teams");
#pragma omp target teams distribute parallel for num_teams(2) reduction(+ : Sum)
  for (int Term = 0; Term < 100; ++Term)
    Sum += Term;
  EXPECT_EQ(Sum, 4950, "a region's own league");
}

static void levels(void) {
  int Wrong = 0;
#pragma omp target parallel num_threads(2) reduction(+ : Wrong)
  Wrong += omp_get_level() != 1;
  EXPECT_EQ(Wrong, 0, "the level of each of a region's threads");
}

int main(void) {
  controls();
#pragma omp teams num_teams(2) thread_limit(1)
#pragma omp parallel num_threads(1)
  inTeam();
#pragma omp parallel num_threads(2)
  levels();
}
