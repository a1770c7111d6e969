// A reduction takes arrays and sections whose length is known only at run time, on each construct.
// UNSUPPORTED: eager
// RUN: %compile -O0 -g %s -o %t && %run %t
// RUN: %compile -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

enum { Count = 500, Most = 120 };

#define SECTION reduction(+ : Bins [First:Length], Visits)
#define MAPPED map(Bins [0:Most], Visits)
#define CHECK(...)                                                                                 \
  {                                                                                                \
    long Storage[Most] = {0}, *Bins = Storage, Wanted[Most] = {0};                                 \
    int Visits = 0;                                                                                \
    Wanted[First] = Bins[First] = 1000;                                                            \
    __VA_ARGS__                                                                                    \
    for (int I = 0; I < Count; ++I)                                                                \
      Bins[First + I % Length] += I, ++Visits;                                                     \
    for (int I = 0; I < Count; ++I)                                                                \
      Wanted[First + I % Length] += I;                                                             \
    for (int I = 0; I < Most; ++I)                                                                 \
      EXPECT_EQ(Bins[I], Wanted[I], "bin %d of %d, %s", I, Length, #__VA_ARGS__);                  \
    EXPECT_EQ(Visits, Count, "%s", #__VA_ARGS__);                                                  \
  }

// clang-format off
static void sections(int First, int Length) {
  CHECK(PRAGMA(omp target teams distribute parallel for num_teams(2) MAPPED SECTION))
  CHECK(PRAGMA(omp target teams distribute num_teams(2) MAPPED SECTION))
  CHECK(PRAGMA(omp target teams loop MAPPED SECTION))
  CHECK(PRAGMA(omp target teams num_teams(2) MAPPED SECTION)
        PRAGMA(omp distribute parallel for num_threads(45) SECTION))
  CHECK(PRAGMA(omp target parallel for num_threads(77) MAPPED SECTION))
  CHECK(PRAGMA(omp target MAPPED) PRAGMA(omp parallel num_threads(33)) PRAGMA(omp for SECTION))
  CHECK(PRAGMA(omp target MAPPED) PRAGMA(omp parallel num_threads(2)) PRAGMA(omp single)
        PRAGMA(omp taskloop num_tasks(3) SECTION))
  CHECK(PRAGMA(omp target simd MAPPED SECTION))
}
// clang-format on

typedef struct {
  _Alignas(32) float Value;
  char Where;
} Peak;
#pragma omp declare reduction(peak:Peak : omp_out = omp_in.Value > omp_out.Value ? omp_in : omp_out)

static void arrays(int Rows, int Columns) {
  char Seen[Rows][Columns];
  Peak Peaks[Columns];
  __builtin_memset(Seen, 0, sizeof(Seen));
  __builtin_memset(Peaks, 0, sizeof(Peaks));
#pragma omp target teams distribute num_teams(2) reduction(| : Seen) reduction(peak : Peaks)
  for (int Row = 0; Row < Rows; ++Row) {
    int Counts[Columns];
    for (int I = 0; I < Columns; ++I)
      Counts[I] = 0;
#pragma omp parallel for num_threads(40) reduction(+ : Counts) reduction(peak : Peaks)
    for (int I = 0; I < 9 * Columns; ++I) {
      ++Counts[I % Columns];
      if (I + Row > Peaks[I % Columns].Value)
        Peaks[I % Columns] = (Peak){I + Row, Row};
    }
    for (int I = 0; I < Columns; ++I)
      Seen[Row][I] |= Counts[I] + Row;
  }
  for (int I = 0; I < Rows * Columns; ++I)
    EXPECT_EQ(Seen[I / Columns][I % Columns], 9 + I / Columns, "cell %d", I);
  for (int I = 0; I < Columns; ++I)
    EXPECT(Peaks[I].Value == 8 * Columns + I + Rows - 1 && Peaks[I].Where == Rows - 1, "peak %d",
           I);
}

/// The rounding depends on the order, which is that of the teams' numbers.
static void fixedOrder(int Length) {
  enum { Teams = 40 };
  float Sums[3] = {0}, Wanted = 0;
#pragma omp target teams num_teams(Teams) reduction(+ : Sums[0 : Length])
  Sums[1] += (omp_get_team_num() % 3 ? 0.37F : -1e6F) * (omp_get_team_num() % 2 ? 1 : -1);
  for (int Team = 0; Team < Teams; ++Team)
    Wanted += (Team % 3 ? 0.37F : -1e6F) * (Team % 2 ? 1 : -1);
  EXPECT(Sums[1] == Wanted, "%a, not %a", Sums[1], Wanted);
}

/// The threads' copies together are larger than the heap.
static void manyCopies(int Length, int Teams, int Threads) {
  int *Bins = calloc(Length, sizeof(int));
#pragma omp target teams distribute parallel for num_teams(Teams) thread_limit(Threads)            \
    reduction(+ : Bins[0 : Length])
  for (int I = 0; I < 3 * Length; ++I)
    ++Bins[I % Length];
  for (int I = 0; I < Length; ++I)
    EXPECT_EQ(Bins[I], 3, "bin %d", I);
  free(Bins);
}

/// The copy of a `loop` is made inside a team's code, and a region's threads then reduce into it.
static void insideLoop(int Length) {
  long Out[2];
#pragma omp target teams distribute num_teams(2) map(from : Out)
  for (int Team = 0; Team < 2; ++Team) {
    long Sums[3] = {0};
#pragma omp loop bind(thread) reduction(+ : Sums[0 : Length])
    for (int Round = 0; Round < 3; ++Round) {
#pragma omp parallel for reduction(+ : Sums[0 : Length])
      for (int I = 0; I < 40; ++I)
        ++Sums[I % Length];
    }
    Out[Team] = Sums[1];
  }
  EXPECT(Out[0] == 60 && Out[1] == 60, "%ld and %ld", Out[0], Out[1]);
}

int main(int One, char **Arguments) {
  (void)Arguments;
  sections(2 + One, 6 + One);
  sections(One - 1, 100 * One);
  arrays(3 * One, 5 * One);
  if (!targetIsGpu())
    return 0;
  insideLoop(2 * One);
  fixedOrder(2 * One);
  manyCopies(2000 * One, 24, 32);
  manyCopies(5 * One, 3000, 2);
}
