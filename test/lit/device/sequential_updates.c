// Outside a region a team is one thread, also where a lowered kernel runs that code on all threads:
// none of them may see a store that comes later in the program.
// RUN: %compile -O1 %s -o %t && %run %t
// RUN: %compile -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

enum { Count = 128, Rounds = 20 };

static void convertible(long *Counter, long *Seen) {
#pragma omp target teams num_teams(1) map(Counter[ : 1]) map(from : Seen[ : Count])
  {
    const long Before = *Counter;
    *Counter = Before + 1;
#pragma omp parallel for firstprivate(Before)
    for (int I = 0; I < Count; ++I)
      Seen[I] = Before;
  }
}

int main(void) {
  targetIsGpu();
  long Counter = 0, Seen[Count];
  for (int Round = 0; Round < Rounds; ++Round) {
    convertible(&Counter, Seen);
    for (int I = 0; I < Count; ++I)
      EXPECT_EQ(Seen[I], Round, "iteration %d", I);
  }
}
