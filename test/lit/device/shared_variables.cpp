// Local variables that threads share keep their contents wherever they had to be put: in the
// team's shared memory, the launch's overflow area or the device heap.
// UNSUPPORTED: eager
// RUN: %compile-cxx -DWARP_SIZE=%warp-size -O0 %s -o %t && %run %t
// RUN: %compile-cxx -DWARP_SIZE=%warp-size -O1 %s -o %t && %run %t
// RUN: %compile-cxx -DWARP_SIZE=%warp-size -O2 %s -o %t && %run %t
// RUN: %compile-cxx -DWARP_SIZE=%warp-size -O3 %s -o %t && %run %t
#include "../Inputs/expect.h"

enum { Teams = 6, Threads = 64 };

/// Each team fills Length ints in one region and sums them in another.
template <int Length> static void teamArray(int TeamCount) {
  long Sums[Teams] = {};
#pragma omp target teams distribute num_teams(TeamCount) thread_limit(Threads + WARP_SIZE) map(Sums)
  for (int T = 0; T < TeamCount; ++T) {
    int Local[Length];
    long Sum = 0;
    constexpr int Step = Length / 64;
#pragma omp parallel for
    for (int I = Length - 1; I >= 0; I -= Step)
      Local[I] = T + I;
    stayGeneric();
#pragma omp parallel for reduction(+ : Sum)
    for (int I = Step - 1; I < Length; I += Step)
      Sum += Local[I] - I + 1;
    Sums[T] = Sum;
  }
  for (int T = 0; T < TeamCount; ++T)
    EXPECT_EQ(Sums[T], 64 * (T + 1), "team %d, %d ints", T, Length);
}

/// Lends a local array to the next thread, which reads it. Returns the number of faults.
template <int Length> static int swapWithNeighbour(int **Lent, int Seed) {
  const int Id = omp_get_thread_num(), Next = (Id + 1) % omp_get_num_threads();
  int Local[Length];
  for (int I = 0; I < Length; ++I)
    Local[I] = Seed + 1000 * Id + I;
  Lent[Id] = Local;
  int Faults = 0;
#pragma omp barrier
  for (int I = 0; I < Length; ++I)
    Faults += Lent[Next][I] != Seed + 1000 * Next + I;
#pragma omp barrier
  Lent[Id] = nullptr;
  return Faults;
}

static void threadArrays() {
  int *Lent[Teams][Threads], Faults = 0;
#pragma omp target teams num_teams(2) thread_limit(Threads) map(alloc : Lent) map(Faults)
#pragma omp parallel
  for (int Round = 0; Round < 3; ++Round) {
    const int Team = omp_get_team_num(), Seed = 100000 * (3 * Team + Round);
    const int Mine = swapWithNeighbour<1>(Lent[Team], Seed) +
                     swapWithNeighbour<13>(Lent[Team], Seed) +
                     swapWithNeighbour<200>(Lent[Team], Seed);
#pragma omp atomic
    Faults += Mine;
  }
  EXPECT_EQ(Faults, 0, "arrays of single threads");
}

int main() {
  const int TeamCount = targetIsGpu() ? Teams : 2;
  // The second round finds out whether the first gave everything back.
  for (int Round = 0; Round < 2; ++Round) {
    teamArray<64>(TeamCount);
    teamArray<960>(TeamCount);
    teamArray<4096>(TeamCount);
    teamArray<65536>(TeamCount);
    teamArray<262144>(TeamCount);
    threadArrays();
  }
}
