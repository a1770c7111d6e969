// Collapsed loops visit each of their iterations once, whatever their counters, steps and bounds.
// RUN: %compile-cxx -fopenmp-version=52 -O0 %s -o %t && %run %t
// RUN: %compile-cxx -fopenmp-version=52 -Wno-pass-failed -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <array>

static unsigned long mix(unsigned long I, unsigned long J, unsigned long K) {
  const unsigned long Key = (I * 1009 + J) * 1013 + K + 1;
  return Key * Key * Key;
}

#define CHECK_NEST(Directive, Depth, Nest, ...)                                                    \
  {                                                                                                \
    unsigned long Wanted = 0, Sum = 0;                                                             \
    Nest Wanted += mix(__VA_ARGS__);                                                               \
    PRAGMA(omp Directive collapse(Depth) reduction(+ : Sum))                                       \
    Nest Sum += mix(__VA_ARGS__);                                                                  \
    EXPECT_EQ(Sum, Wanted, "%s", #Directive " " #Nest);                                            \
  }
// clang-format off
#define CHECK_NESTS(Directive)                                                                     \
  CHECK_NEST(Directive, 3, for (int I = -3; I < Size; ++I) for (long J = 9; J > -Size; J -= 4)     \
                             for (unsigned K = 1; K <= 2U * Size; K += 3), I, J, K)                \
  CHECK_NEST(Directive, 2, for (short I = 0; I < 7; ++I) for (char J = 5; J < 9; ++J), I, J, 0)    \
  CHECK_NEST(Directive, 3, for (int I = 0; I < Size; ++I) for (int J = I; J < 2 * I; ++J)          \
                             for (int K = 0; K < 3; ++K), I, J, K)                                 \
  CHECK_NEST(Directive, 2, for (int *P = Table.data(); P < Table.data() + Size; P += 2)            \
                             for (int Each : Table), *P, Each, 0)                                  \
  CHECK_NEST(Directive, 2, for (auto It = Table.rbegin(); It != Table.rend(); ++It)                \
                             for (int J = 0; J < Size; ++J), *It, J, 0)                            \
  CHECK_NEST(Directive, 2, PRAGMA(omp tile sizes(2, 3)) for (int I = 0; I < Size; ++I)             \
                             for (int J = 0; J < 7; ++J), I, J, 0)
// clang-format on

/// The two inner loops have 2^32 iterations together, so this ends the program early in them.
static void innerCountsOverflow(int Side) {
  long Iteration = 0;
#pragma omp for collapse(3)
  for (int I = 0; I < 2; ++I)
    for (int J = 0; J < Side; ++J)
      for (int K = 0; K < Side; ++K)
        if (Iteration++ == Side + 2) {
          EXPECT_EQ(100 * I + 10 * J + K, 12, "the indices");
          exit(0);
        }
}

int main(int Count, char **) {
  const int Size = 4 + Count;
  std::array<int, 6> Table = {2, 3, 5, 7, 11, 13};
  CHECK_NESTS(parallel for)
  CHECK_NESTS(target teams distribute parallel for num_teams(3) thread_limit(8) map(to : Table))
  innerCountsOverflow(Count << 16);
  return 1;
}
