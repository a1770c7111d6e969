// Recursion 100 deep works without a setting, also where each call shares a variable.
// UNSUPPORTED: eager
// RUN: %compile -O0 %s -o %t && %run %t
// RUN: %compile -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

enum { Depth = 100, Threads = 40 };

/// The value is needed after the call and depends on the order, so the recursion stays.
static unsigned onStack(unsigned Seed, int Left) {
  if (Left == 0)
    return Seed;
  const volatile unsigned Kept = Seed + Left;
  const unsigned Below = onStack(Seed * 3, Left - 1);
  return Below * 31 + Kept;
}

static unsigned throughSharedVariables(const unsigned *Above, int Left) {
  if (Left == 0)
    return *Above;
  unsigned Mine = *Above * 3;
  const unsigned Below = throughSharedVariables(escape(&Mine), Left - 1);
  return Below * 31 + Mine;
}

static unsigned both(unsigned Seed) {
  return onStack(Seed, Depth) ^ throughSharedVariables(&Seed, Depth);
}

int main(void) {
  unsigned FromMain = 0, FromThreads[Threads];
  enum Processor Where = HostFallback;
#pragma omp target map(from : FromMain, Where)
  FromMain = both(7), Where = currentProcessor();
  EXPECT(Where != HostFallback, "the region ran on the host");
  EXPECT_EQ(FromMain, both(7), "one thread");

#pragma omp target parallel for num_threads(Threads) map(from : FromThreads)
  for (int I = 0; I < Threads; ++I)
    FromThreads[I] = both(I);
  for (int I = 0; I < Threads; ++I)
    EXPECT_EQ(FromThreads[I], both(I), "thread %d", I);
}
