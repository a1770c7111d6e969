// A team's variables are one copy that its regions reach, however the kernel is built: block copies
// outside regions happen once, and a teams reduction's copies are shared under -g too.
// UNSUPPORTED: eager
// RUN: %compile -O2 %s -o %t && %run %t
// RUN: %compile -O2 -g %s -o %t && %run %t
// RUN: %compile -O0 -g %s -o %t && %run %t
#include "../Inputs/expect.h"

enum { Count = 96 };

struct Row {
  int Cells[Count];
};

static void blockCopies(void) {
  struct Row Rows[3], Seen;
  for (int I = 0; I < 3 * Count; ++I)
    Rows[I / Count].Cells[I % Count] = I;
#pragma omp target teams num_teams(1) thread_limit(Count) map(Rows) map(from : Seen)
  {
    Rows[0] = Rows[1];
    Rows[1] = Rows[2];
#pragma omp parallel for
    for (int I = 0; I < Count; ++I)
      Seen.Cells[I] = Rows[0].Cells[I];
  }
  for (int I = 0; I < Count; ++I)
    EXPECT_EQ(Seen.Cells[I], Count + I, "cell %d", I);
}

static void nestedReductions(void) {
  int Whole[2] = {0};
  short Part[4] = {7};
  long Sum = 0;
#pragma omp target teams distribute num_teams(2) reduction(+ : Whole, Part[1 : 2], Sum)
  for (int Round = 0; Round < 4; ++Round) {
#pragma omp parallel for num_threads(31) reduction(+ : Whole, Part[1 : 2], Sum)
    for (int I = 0; I < 50; ++I)
      ++Whole[I % 2], ++Part[1], ++Sum;
  }
  EXPECT(Whole[0] == 100 && Whole[1] == 100 && Part[0] == 7 && Part[1] == 200 && Sum == 200,
         "the sums");
}

int main(void) {
  blockCopies();
  nestedReductions();
}
