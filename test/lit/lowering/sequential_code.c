// All threads repeat a lowered kernel's sequential code. It still has each effect once, and in
// order with the regions.
// RUN: %compile -O2 -g -Rpass-missed=ferry %s -o %t 2>&1 | count 0
// RUN: %run %t | FileCheck %s
// CHECK: once
// CHECK-NOT: once
#include "../Inputs/expect.h"

enum { Teams = 3, Rows = 11, Width = 200 };

/// The sequential code reads what the region then overwrites.
static void readThenOverwrite(void) {
  static double Matrix[Rows][Width];
  for (int Row = 0; Row < Rows; ++Row)
    for (int I = 0; I < Width; ++I)
      Matrix[Row][I] = (Row + 2) * (I + 1);
#pragma omp target teams distribute num_teams(Teams)
  for (int Row = 0; Row < Rows; ++Row) {
    const double Pivot = Matrix[Row][0];
#pragma omp parallel for
    for (int I = 0; I < Width; ++I)
      Matrix[Row][I] /= Pivot;
  }
  for (int Row = 0; Row < Rows; ++Row)
    for (int I = 0; I < Width; ++I)
      EXPECT_EQ(Matrix[Row][I], I + 1, "row %d, column %d", Row, I);
}

/// One iteration's last region reads what the next one's first region overwrites.
static void reuseTeamsBuffer(void) {
  static int Buffer[Teams][Width], Out[Rows][Width];
#pragma omp target teams distribute num_teams(Teams)
  for (int Row = 0; Row < Rows; ++Row) {
    int *Own = Buffer[omp_get_team_num()];
#pragma omp parallel for
    for (int I = 0; I < Width; ++I)
      Own[I] = Row * I;
    Own[0] = Own[Width - 1] + 1;
#pragma omp parallel for
    for (int I = 0; I < Width; ++I)
      Out[Row][I] = Own[Width - 1 - I];
  }
  for (int Row = 0; Row < Rows; ++Row)
    for (int I = 0; I < Width; ++I)
      EXPECT_EQ(Out[Row][Width - 1 - I], I ? Row * I : Row * (Width - 1) + 1, "row %d, %d", Row, I);
}

/// What one thread gets from an atomic or a call, the others learn from it.
static void takeFromQueue(void) {
  static int Out[Rows][Width];
  int Next = 0;
#pragma omp target teams num_teams(Teams) map(Next)
  for (;;) {
    const int Row = __atomic_fetch_add(&Next, 1, __ATOMIC_RELAXED);
    if (Row >= Rows)
      break;
    if (Row == 5)
      printf("once\n");
    int *Block = malloc(Width * sizeof(int));
#pragma omp parallel for
    for (int I = 0; I < Width; ++I)
      Block[I] = Row + I;
#pragma omp parallel for num_threads(33)
    for (int I = 0; I < Width; ++I)
      Out[Row][I] += Block[Width - 1 - I];
    free(Block);
  }
  for (int Row = 0; Row < Rows; ++Row)
    for (int I = 0; I < Width; ++I)
      EXPECT_EQ(Out[Row][I], Row + Width - 1 - I, "row %d, column %d", Row, I);
}

/// The team's own terms count once, whether or not its regions have some too.
static void addBetweenRegions(void) {
  long Sum = 0, Stored = 0;
#pragma omp target teams distribute num_teams(Teams) reduction(+ : Sum)
  for (int Row = 0; Row < Rows; ++Row) {
    Sum += 1000;
#pragma omp parallel for reduction(+ : Sum)
    for (int I = 0; I < Width; ++I)
      Sum += 1;
  }
  EXPECT_EQ(Sum, Rows * (1000 + Width), "added");
#pragma omp target teams num_teams(1) reduction(+ : Stored)
  {
    Stored = 5;
#pragma omp parallel for reduction(+ : Stored)
    for (int I = 0; I < Width; ++I)
      Stored += 1;
  }
  EXPECT_EQ(Stored, 5 + Width, "stored");
}

/// Only one thread finishes a reduction that has a mapped variable, and all use the other result.
static void reduceIntoBoth(void) {
  long Mapped = 0, Out[Width];
#pragma omp target map(Mapped, Out)
  {
    long Local = 0;
#pragma omp parallel for reduction(+ : Local, Mapped)
    for (int I = 0; I < Width; ++I)
      Local += 2, Mapped += 1;
#pragma omp parallel for
    for (int I = 0; I < Width; ++I)
      Out[I] = Local + Mapped;
  }
  for (int I = 0; I < Width; ++I)
    EXPECT_EQ(Out[I], 3 * Width, "%d", I);
}

int main(void) {
  reduceIntoBoth();
  readThenOverwrite();
  reuseTeamsBuffer();
  takeFromQueue();
  addBetweenRegions();
}
