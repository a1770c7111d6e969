// A private copy is apart from its original, also where a region shares that, and a region that a
// callee starts can reach the copy.
// UNSUPPORTED: eager
// RUN: %compile -fopenmp-version=52 -O0 %s -o %t && %run %t
// RUN: %compile -fopenmp-version=52 -Wno-pass-failed -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

__attribute__((noinline)) static void addInRegion(int *To) {
#pragma omp parallel for
  for (int I = 0; I < 50; ++I)
    __atomic_fetch_add(To, 1, __ATOMIC_RELAXED);
}

static int inOrphan(void) {
  int Sum = 100, Kept = 7;
#pragma omp loop bind(thread) reduction(+ : Sum) private(Kept)
  for (int I = 0; I < 3; ++I) {
    Kept = 0;
    addInRegion(&Kept);
    Sum += Kept;
  }
  addInRegion(&Sum);
  addInRegion(&Kept);
  return Sum + Kept;
}

int main(void) {
  int Seen[3] = {0}, Total = 0;
#pragma omp target
  {
    int Sum = 100, Kept = 7;
#pragma omp simd reduction(+ : Sum) private(Kept)
    for (int I = 0; I < 10; ++I)
      Kept = I, Sum += Kept;
#pragma omp parallel for
    for (int I = 0; I < 2; ++I)
      Seen[I] = I ? Kept : Sum;
    Seen[2] = inOrphan();
  }
  EXPECT_EQ(Seen[0], 145, "a reduction");
  EXPECT_EQ(Seen[1], 7, "a private variable's original");
  EXPECT_EQ(Seen[2], 300 + 57, "an orphaned loop");

#pragma omp target teams distribute num_teams(2) reduction(+ : Total)
  for (int Row = 0; Row < 6; ++Row) {
#pragma omp simd reduction(+ : Total)
    for (int I = 0; I < 10; ++I)
      ++Total;
    addInRegion(&Total);
  }
  EXPECT_EQ(Total, 6 * 60, "a team's reduction");
}
