// Collapsed loops run each iteration once, for any counts and on any grid, also on one with more
// teams than the kernel can use.
// RUN: %compile -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <limits.h>
#include <string.h>

enum { Room = 6000 };
static int Hits[Room];

static void expectOnce(long Count, const char *Kind, int Teams, int Threads) {
  for (long At = 0; At < Room; ++At)
    EXPECT_EQ(Hits[At], At < Count, "%s, %ld of %ld, on %d x %d", Kind, At, Count, Teams, Threads);
  memset(Hits, 0, sizeof Hits);
}

static void run(int A, int B, int C, int Teams, int Threads) {
  const int Top = INT_MAX - C;
#pragma omp target teams distribute parallel for collapse(3) num_teams(Teams) thread_limit(1024)   \
    num_threads(Threads) map(Hits)
  for (int K = -A; K < 0; ++K)
    for (unsigned J = 2 * B; J > 0; J -= 2)
      for (int I = Top; I < INT_MAX; ++I)
        ++Hits[((K + A) * B + J / 2 - 1) * C + (I - Top)];
  expectOnce((long)A * B * C, "narrow", Teams, Threads);

  const size_t Far = (size_t)1 << 40;
  size_t LastJ = 0;
#pragma omp target teams distribute parallel for collapse(2) num_teams(Teams) num_threads(Threads) \
    lastprivate(LastJ) map(Hits, LastJ)
  for (size_t J = 0; J < (size_t)A * B; ++J)
    for (size_t I = Far; I < Far + C; ++I) {
      ++Hits[J * C + (I - Far)];
      LastJ = J;
    }
  expectOnce((long)A * B * C, "wide", Teams, Threads);
  EXPECT(C == 0 || LastJ == (size_t)A * B - 1, "the last row is %zu", LastJ);

#pragma omp target teams distribute collapse(2) num_teams(Teams < 9 ? Teams : 9) map(Hits)
  for (int K = 0; K < A; ++K)
    for (int J = 0; J < B; ++J)
#pragma omp parallel for num_threads(Threads)
      for (int I = 0; I < C; ++I)
        ++Hits[(K * B + J) * C + I];
  expectOnce((long)A * B * C, "over teams", Teams, Threads);
}

int main(void) {
  const int Counts[][3] = {{1, 1, 1},  {3, 5, 0},    {7, 1, 13},
                           {2, 97, 3}, {1, 3, 1999}, {31, 19, 10}};
  const int Grids[][2] = {{1, 1}, {3, 37}, {5, 128}};
  for (int Each = 0; Each < COUNT_OF(Counts); ++Each)
    for (int Grid = 0; Grid < COUNT_OF(Grids); ++Grid)
      run(Counts[Each][0], Counts[Each][1], Counts[Each][2], Grids[Grid][0], Grids[Grid][1]);
  run(31, 19, 10, 2100, 2);
}
