// Launches that allocate at once get blocks of their own, which outlive the kernel and can be used
// again once they are free: together they take several times the heap.
// REQUIRES: threads
// RUN: %compile -O2 %s -o %t && env LIBOMPTARGET_HEAP_SIZE=4194304 %run %t
#include "../Inputs/expect.h"

#include <stdint.h>

enum { Launchers = 4, Rounds = 8, Blocks = 140, Stride = 61 };

static int lengthOf(int Block) { return Block % 10 == 0 ? 7000 + 10 * Block : 1 + Block; }

static int faultsOfRound(int Seed) {
  int *Held[Blocks], Faults = 0;
#pragma omp target data map(alloc : Held)
  {
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(70)
    for (int B = 0; B < Blocks; ++B) {
      Held[B] = malloc(lengthOf(B) * sizeof(int));
      for (int I = lengthOf(B) - 1; Held[B] && I >= 0; I -= I > Stride ? Stride : 1)
        Held[B][I] = Seed + B;
    }
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(70) reduction(+ : Faults)
    for (int B = Blocks - 1; B >= 0; --B) {
      Faults += !Held[B] || (uintptr_t)Held[B] % 16 != 0;
      for (int I = lengthOf(B) - 1; Held[B] && I >= 0; I -= I > Stride ? Stride : 1)
        Faults += Held[B][I] != Seed + B;
      free(Held[B]);
    }
  }
  return Faults;
}

int main(void) {
  targetIsGpu();
#pragma omp parallel for num_threads(Launchers)
  for (int Launcher = 0; Launcher < Launchers; ++Launcher)
    for (int Round = 0; Round < Rounds; ++Round)
      EXPECT_EQ(faultsOfRound(1000 * (Launcher * Rounds + Round)), 0, "launcher %d, round %d",
                Launcher, Round);
}
