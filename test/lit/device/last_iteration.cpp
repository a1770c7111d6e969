// lastprivate gives the sequentially last values of nests that are not rectangular, and under
// dynamic schedules.
// RUN: %compile-cxx -O0 %s -o %t && %run %t
// RUN: %compile-cxx -Wno-pass-failed -O2 %s -o %t && %run %t
// RUN: %if host %{ env KMP_BLOCKTIME=0 OMP_SCHEDULE=nonmonotonic:dynamic,3 %run %t %}
// RUN: %if host %{ env KMP_BLOCKTIME=0 OMP_SCHEDULE=dynamic,3 %run %t %}
#include "../Inputs/expect.h"

#define CHECK_NEST(Directive, Depth, Nest)                                                         \
  {                                                                                                \
    int I = 0, J = 0, Last = -1, Sum = 0;                                                          \
    Nest Sum += Last = 100 * I + J;                                                                \
    const int Wanted[] = {I, J, Last, Sum};                                                        \
    I = J = Last = -1, Sum = 0;                                                                    \
    PRAGMA(omp Directive collapse(Depth) lastprivate(I, J, Last) reduction(+ : Sum))               \
    Nest Sum += Last = 100 * I + J;                                                                \
    const int Got[] = {I, J, Last, Sum};                                                           \
    for (int Index = 0; Index < 4; ++Index)                                                        \
      EXPECT_EQ(Got[Index], Wanted[Index], "value %d of %s", Index, #Directive " " #Nest);         \
  }
// clang-format off
#define CHECK_NESTS(Directive)                                                                     \
  CHECK_NEST(Directive, 2, for (I = 0; I < Size; ++I) for (J = 0; J < 5 - I; ++J))                 \
  CHECK_NEST(Directive, 2, for (I = 1; I < Size; ++I) for (J = I; J < Size + 2; ++J))              \
  CHECK_NEST(Directive, 2, for (I = Size; I > 0; I -= 2) for (J = 0; J <= I; ++J))                 \
  CHECK_NEST(Directive, 3, for (I = 0; I < Size; ++I) for (int K = 0; K < 2; ++K)                  \
                             for (J = I; J < 4; ++J))
// clang-format on

static void nests(int Size) {
  CHECK_NESTS(target parallel for num_threads(4) defaultmap(tofrom : scalar))
  CHECK_NESTS(target parallel for schedule(dynamic, 2) num_threads(3) defaultmap(tofrom : scalar))
  CHECK_NESTS(target teams distribute parallel for num_teams(3) defaultmap(tofrom : scalar))
  CHECK_NESTS(target teams distribute num_teams(3) defaultmap(tofrom : scalar))
  CHECK_NESTS(parallel for simd num_threads(4))
}

#define CHECK_SCHEDULE(...)                                                                        \
  for (int Round = 0; Round < Rounds; ++Round) {                                                   \
    int Last = -1;                                                                                 \
    PRAGMA(omp __VA_ARGS__ lastprivate(Last) num_threads(2))                                       \
    for (int Index = 0; Index < Count; ++Index)                                                    \
      Last = Index;                                                                                \
    EXPECT_EQ(Last, Count - 1, "%s", #__VA_ARGS__);                                                \
  }

static void schedules(int Count, int Rounds) {
  CHECK_SCHEDULE(target parallel for map(Last) schedule(dynamic, 3))
  CHECK_SCHEDULE(target parallel for map(Last) schedule(nonmonotonic : dynamic))
  CHECK_SCHEDULE(target parallel for map(Last) schedule(guided))
  CHECK_SCHEDULE(target parallel for map(Last) schedule(runtime))
  CHECK_SCHEDULE(parallel for schedule(dynamic, 3))
}

int main(int Count, char **) {
  nests(6 + Count);
  schedules(69 + Count, targetIsGpu() ? 1 : 200);
}
