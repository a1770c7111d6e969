// A parallel region of any size numbers its threads, and keeps them in step, in every mode.
// UNSUPPORTED: eager
// RUN: %compile -DWARP_SIZE=%warp-size -O0 %s -o %t && %run %t
// RUN: %compile -DWARP_SIZE=%warp-size -O1 %s -o %t && %run %t
// RUN: %compile -DWARP_SIZE=%warp-size -O2 %s -o %t && %run %t
// RUN: %compile -DWARP_SIZE=%warp-size -O3 %s -o %t && %run %t
// RUN: %compile -DWARP_SIZE=%warp-size -O2 -g %s -o %t && %run %t
// RUN: %if gpu %{ %compile -DWARP_SIZE=%warp-size -O2 --general-runtime %s -o %t && %run %t %}
#include "../Inputs/expect.h"

enum { Teams = 2, MaxSize = 128, Phases = 3 };

struct Team {
  int Size, Visits[MaxSize], Board[MaxSize];
  int Stale, Singles, Masters, MaskedId, Sections[3], After;
};

/// Every thread of a region calls it.
static void exercise(struct Team *Team) {
  const int Id = omp_get_thread_num(), Size = omp_get_num_threads();
#pragma omp atomic
  ++Team->Visits[Id];
  for (int Phase = 1; Phase <= Phases; ++Phase) {
    Team->Board[Id] = Phase;
#pragma omp barrier
    if (Team->Board[Size - 1 - Id] != Phase || Team->Board[(Id + 33) % Size] != Phase) {
#pragma omp atomic
      ++Team->Stale;
    }
#pragma omp barrier
  }
#pragma omp single
  ++Team->Singles, Team->Size = Size;
#pragma omp master
  Team->Masters += 1 + Id;
#pragma omp masked filter(Size - 1)
  Team->MaskedId += Id;
#pragma omp sections
  {
    ++Team->Sections[0];
#pragma omp section
    ++Team->Sections[1];
#pragma omp section
    ++Team->Sections[2];
  }
}

static int countVisits(const struct Team *Team) {
  int Sum = 0;
  for (int Id = 0; Id < MaxSize; ++Id)
    Sum += Team->Visits[Id];
  return Sum;
}

static void spmd(struct Team *All, int Size) {
#pragma omp target teams num_teams(Teams) thread_limit(MaxSize) map(All[ : Teams])
#pragma omp parallel num_threads(Size)
  exercise(&All[omp_get_team_num()]);
  for (int T = 0; T < Teams; ++T)
    All[T].After = countVisits(&All[T]);
}

/// The block has exactly Size threads, so its last warp may be a partial one.
static void spmdWholeBlock(struct Team *All, int Size) {
  for (int T = 0; T < Teams; ++T) {
#pragma omp target parallel num_threads(Size) map(All[ : Teams])
    exercise(&All[T]);
    All[T].After = countVisits(&All[T]);
  }
}

static void generic(struct Team *All, int Size) {
#pragma omp target teams distribute num_teams(Teams) thread_limit(MaxSize + WARP_SIZE)             \
    map(All[ : Teams])
  for (int T = 0; T < Teams; ++T) {
    stayGeneric();
#pragma omp parallel num_threads(Size)
    exercise(&All[T]);
    All[T].After = countVisits(&All[T]);
  }
}

static void convertible(struct Team *All, int Size) {
#pragma omp target teams distribute num_teams(Teams) thread_limit(MaxSize + WARP_SIZE)             \
    map(All[ : Teams])
  for (int T = 0; T < Teams; ++T) {
#pragma omp parallel num_threads(Size)
    exercise(&All[T]);
    All[T].After = countVisits(&All[T]);
  }
}

static void check(const struct Team *Team, const char *Mode) {
  const int Size = Team->Size;
  for (int Id = 0; Id < MaxSize; ++Id)
    EXPECT_EQ(Team->Visits[Id], Id < Size, "%s, thread %d of %d", Mode, Id, Size);
  EXPECT_EQ(Team->Stale, 0, "%s, %d threads", Mode, Size);
  EXPECT_EQ(Team->Singles, 1, "%s, %d threads", Mode, Size);
  EXPECT_EQ(Team->Masters, 1, "%s, %d threads", Mode, Size);
  EXPECT_EQ(Team->MaskedId, Size - 1, "%s, %d threads", Mode, Size);
  EXPECT_EQ(Team->After, Size, "%s, %d threads", Mode, Size);
  for (int S = 0; S < 3; ++S)
    EXPECT_EQ(Team->Sections[S], 1, "%s, %d threads", Mode, Size);
}

int main(void) {
  const struct {
    const char *Name;
    void (*Run)(struct Team *, int);
  } Modes[] = {{"SPMD", spmd},
               {"SPMD, whole block", spmdWholeBlock},
               {"generic", generic},
               {"convertible", convertible}};
  const int Sizes[] = {1, 2, 31, 32, 33, 50, 64, 65, 96, 127, 128};
  const int OnGpu = targetIsGpu();
  for (int M = 0; M < COUNT_OF(Modes); ++M) {
    for (int S = 0; S < COUNT_OF(Sizes); ++S) {
      struct Team All[Teams] = {0};
      Modes[M].Run(All, Sizes[S]);
      for (int T = 0; T < Teams; ++T) {
        check(&All[T], Modes[M].Name);
        // The host device limits a team's threads by the number of cores.
        if (OnGpu)
          EXPECT_EQ(All[T].Size, Sizes[S], "%s", Modes[M].Name);
      }
    }
  }
}
