// The thread that meets deferred constructs never waits for them, and they advance while it makes
// no call of OpenMP. Each case hangs otherwise.
// REQUIRES: threads
// RUN: %compile -O2 -fopenmp-version=52 %s -o %t && %run %t
#include "Inputs/gate.h"

enum { Links = 100, Large = 1 << 19 };
static long Cell[1], Other[1];
static unsigned char Big[Large];

static void hold(int *Go) {
#pragma omp target nowait is_device_ptr(Go) depend(out : Cell)
  SPIN_UNTIL(Go)
}

static void raiseAfterCell(int *Done) {
#pragma omp target nowait is_device_ptr(Done) depend(in : Cell)
  RAISE(Done);
}

static void longChain(int *Flags) {
  hold(&Flags[0]);
  for (int Link = 0; Link < Links; ++Link) {
#pragma omp target nowait depend(inout : Cell)
    ++Cell[0];
  }
  raiseAfterCell(&Flags[1]);
  RAISE(&Flags[0]);
  awaitFlag(&Flags[1]);
#pragma omp taskwait
}

static void throughTheHostsMemory(int *Flags) {
  long Small[2] = {0};
  hold(&Flags[0]);
#pragma omp target nowait map(tofrom : Small) depend(inout : Cell)
  Small[0] = 5;
#pragma omp target nowait map(tofrom : Big) map(to : Small) depend(inout : Cell)
  Big[Large - 1] = Small[0];
#pragma omp target update nowait from(Cell) depend(inout : Cell)
#pragma omp target nowait if (Flags == NULL) depend(inout : Cell) map(Small, Big)
  Small[1] = Big[Large - 1];
  raiseAfterCell(&Flags[1]);
  RAISE(&Flags[0]);
  awaitFlag(&Flags[1]);
#pragma omp taskwait
  EXPECT_EQ(Small[1], 5, "a value that went back and forth");
}

/// A region that only reads what the first wrote does not hold up another reader, on either side.
static void readersRunTogether(int *Flags) {
  int *Go = &Flags[0];
#pragma omp target nowait depend(out : Cell)
  ++Cell[0];
#pragma omp target nowait is_device_ptr(Go) depend(in : Cell) depend(out : Other)
  SPIN_UNTIL(Go)
  raiseAfterCell(&Flags[1]);
#pragma omp task depend(in : Cell)
  {
    awaitFlag(&Flags[1]);
    RAISE(Go);
  }
#pragma omp taskwait
}

static void waitsCoverOnlyTheirOwn(int *Flags) {
  hold(&Flags[0]);
#pragma omp taskgroup
  {
#pragma omp target nowait depend(out : Other)
    ++Other[0];
  }
#pragma omp target nowait depend(out : Other)
  ++Other[0];
#pragma omp taskwait depend(in : Other)
#pragma omp task if (0)
  {
#pragma omp target nowait
    ++Other[0];
#pragma omp taskwait
  }
  RAISE(&Flags[0]);
#pragma omp taskwait
}

static void afterAHostTask(int *Flags) {
  omp_event_handle_t Event = 0;
#pragma omp task detach(Event) depend(out : Cell)
  {
  }
  Other[0] = 7;
  long Seen = 0;
#pragma omp target nowait map(always, to : Other) map(from : Seen) depend(inout : Cell)
  Seen = Other[0];
  raiseAfterCell(&Flags[1]);
  Other[0] = 8;
  omp_fulfill_event(Event);
#pragma omp taskwait
  EXPECT_EQ(Seen, 8, "what the host task left");
}

static void pinnedInput(int *Flags) {
  int *Go = &Flags[0], *Written = &Flags[1], Seen = 0;
#pragma omp target nowait is_device_ptr(Go, Written) depend(out : Cell)
  {
    SPIN_UNTIL(Go)
    *Written = 42;
  }
#pragma omp target nowait map(to : Written[0 : 1]) map(from : Seen) depend(in : Cell)
  Seen = *Written;
  RAISE(Go);
#pragma omp taskwait
  EXPECT_EQ(Seen, 42, "host memory that the region before wrote");
}

static void runAll(void) {
  runWarm(longChain);
  runWarm(throughTheHostsMemory);
  runWarm(readersRunTogether);
  runWarm(waitsCoverOnlyTheirOwn);
  runWarm(afterAHostTask);
  runWarm(pinnedInput);
}

int main(void) {
  targetIsGpu();
#pragma omp target data map(Cell, Other)
  {
    runAll();
#pragma omp parallel num_threads(2)
#pragma omp single
    runAll();
  }
  EXPECT_EQ(Cell[0], 4 * (Links + 1), "all links");
}
