// A team's copy of a variable is shared by its threads, so all their synchronized updates count.
// UNSUPPORTED: eager
// RUN: %compile -fopenmp-version=52 -O0 %s -o %t && %run %t
// RUN: %compile -fopenmp-version=52 -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

enum { Count = 300 };

static void addTo(int *Total) {
#pragma omp atomic
  ++*Total;
}

#define TEAMS teams num_teams(2) thread_limit(64) reduction(+ : Sum, Bins, Rest [1:2])
#define MAPPED map(Sum, Bins, Rest [0:3])
#define LOOP for (int I = 0; I < Count; ++I)
#define CHECK(Times, ...)                                                                          \
  {                                                                                                \
    int Sum = 5, Bins[2] = {0}, Storage[3] = {0}, *Rest = Storage;                                 \
    __VA_ARGS__                                                                                    \
    EXPECT_EQ(Sum + Bins[0] + Bins[1] + Rest[2], 5 + (Times) * Count, "line %d", __LINE__);        \
  }

// clang-format off
static void teamsReductions(void) {
  CHECK(1, PRAGMA(omp target TEAMS) PRAGMA(omp distribute parallel for)
           LOOP { PRAGMA(omp atomic) Sum += 1; })
  CHECK(1, PRAGMA(omp target MAPPED) PRAGMA(omp TEAMS) PRAGMA(omp distribute parallel for)
           LOOP { PRAGMA(omp atomic) ++Bins[I % 2]; })
  CHECK(1, PRAGMA(omp target TEAMS) PRAGMA(omp distribute parallel for)
           LOOP { PRAGMA(omp atomic) ++Rest[2]; })
  CHECK(1, PRAGMA(omp target TEAMS) PRAGMA(omp distribute parallel for) LOOP addTo(&Sum);)
  CHECK(1, PRAGMA(omp target TEAMS) PRAGMA(omp distribute parallel for) LOOP addTo(Rest + 2);)
  CHECK(1, PRAGMA(omp target TEAMS) PRAGMA(omp distribute parallel for) LOOP addTo(Bins);)
  CHECK(2, PRAGMA(omp target TEAMS) PRAGMA(omp parallel for)
           LOOP { PRAGMA(omp critical) ++Sum; })
  CHECK(2, PRAGMA(omp target TEAMS) { (void)0; PRAGMA(omp parallel for)
           LOOP { PRAGMA(omp atomic) ++Sum; } })
  CHECK(1, PRAGMA(omp target TEAMS) PRAGMA(omp distribute) for (int Row = 0; Row < 1; ++Row)
           PRAGMA(omp parallel for) LOOP { PRAGMA(omp atomic) ++Sum; })
  CHECK(2, PRAGMA(omp target TEAMS) PRAGMA(omp parallel)
           { PRAGMA(omp for reduction(+ : Sum)) LOOP ++Sum; })
  CHECK(2, PRAGMA(omp target TEAMS) PRAGMA(omp parallel)
           { PRAGMA(omp single) Sum = 1; PRAGMA(omp for reduction(+ : Sum)) LOOP Sum += I > 0; })
  CHECK(2, PRAGMA(omp target TEAMS) PRAGMA(omp parallel for lastprivate(Sum)) LOOP Sum = I + 1;)
}
// clang-format on

/// No clause names the scalars, so each region has one copy of them.
static void implicitScalars(void) {
  int Sum = 0, Last = 0, Seen[40] = {0};
#pragma omp target parallel num_threads(40)
  {
#pragma omp for reduction(+ : Sum) lastprivate(Last)
    LOOP Sum += 1, Last = I;
    Seen[omp_get_thread_num()] = Sum + Last;
  }
  for (int I = 0; I < 40; ++I)
    EXPECT_EQ(Seen[I], 2 * Count - 1, "thread %d", I);
}

int main(void) {
  teamsReductions();
  implicitScalars();
}
