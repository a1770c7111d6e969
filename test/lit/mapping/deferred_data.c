// Deferred maps are atomic too: a thread that meets data on its way in or out sees all of it.
// REQUIRES: threads
// RUN: %compile -O2 %s -o %t && %run %t
// RUN: env FERRY_DEFERRED_STREAMS=1 %run %t
#include "../Inputs/expect.h"

enum { Chains = 12, Links = 6, Length = 300, Rounds = 40 };
static long Rows[Chains][Length];

static void chainsOfEveryConstruct(void) {
  for (int Link = 0; Link < Links; ++Link)
    for (int Chain = 0; Chain < Chains; ++Chain) {
      long *Row = Rows[Chain];
#pragma omp target enter data map(to : Row[0 : Length]) nowait depend(inout : Rows[Chain])
#pragma omp target map(present, alloc : Row[0 : Length]) nowait depend(inout : Rows[Chain])
      for (int Index = 0; Index < Length; ++Index)
        Row[Index] += Chain;
#pragma omp target update from(Row[0 : 1]) nowait depend(inout : Rows[Chain])
#pragma omp task depend(inout : Rows[Chain])
      EXPECT_EQ(Row[0], (Link + 1) * Chain, "update in link %d of chain %d", Link, Chain);
#pragma omp target exit data map(from : Row[0 : Length]) nowait depend(inout : Rows[Chain])
    }
#pragma omp taskwait
  for (int Chain = 0; Chain < Chains; ++Chain)
    EXPECT_EQ(Rows[Chain][Length - 1], Links * Chain, "the end of chain %d", Chain);
}

/// No dependence orders the exit and the region. Either may be first, and neither loses an update.
static void remapDuringExit(void) {
  long *Row = Rows[0];
  for (int Round = 0; Round < Rounds; ++Round) {
#pragma omp target enter data map(to : Row[0 : Length])
#pragma omp target
    ++Row[Length - 1];
#pragma omp target exit data map(from : Row[0 : Length]) nowait
    for (int Time = 0; Time < 3; ++Time) {
#pragma omp target map(tofrom : Row[0 : Length])
      ++Row[Length - 1];
    }
#pragma omp taskwait
    EXPECT_EQ(Row[Length - 1], 4 * (Round + 1), "round %d", Round);
  }
  EXPECT(!omp_target_is_present(Row, omp_get_default_device()), "nothing stays mapped");
}

int main(void) {
  targetIsGpu();
  chainsOfEveryConstruct();
  remapDuringExit();
}
