// A `simd` loop whose iterations depend on one another uses the lanes in step, within its safelen.
// RUN: %compile -O2 -g -Rpass-missed=ferry %s -o %t 2> %t.remarks
// RUN: FileCheck %s --implicit-check-not=remark < %t.remarks
// RUN: %run %t
// RUN: %ferry info %t | grep -c hierarchical, | grep -x 9
#include "../Inputs/expect.h"

#include <string.h>

enum { Margin = 40, Most = 300, Size = Most + 2 * Margin };
struct Data {
  unsigned A[Size], B[Size], Sum, Last;
};

#define RUN_ON(Given, Directive, ...)                                                              \
  {                                                                                                \
    unsigned *A = (Given).A + Margin, *B = (Given).B + Margin, Sum = 3, Last = 0;                  \
    Directive for (int I = 0; I < Count; ++I) { __VA_ARGS__; }                                     \
    (Given).Sum = Sum + (B == A), (Given).Last = Count ? Last : 0;                                 \
  }
/// Runs a loop on the device and in order, from the same start.
#define COMPARE(Construct, ...)                                                                    \
  {                                                                                                \
    struct Data Got = Start, Expected = Start;                                                     \
    RUN_ON(Got, PRAGMA(omp target Construct map(A [-Margin:Size], B [-Margin:Size], Sum, Last)),   \
           __VA_ARGS__)                                                                            \
    RUN_ON(Expected, , __VA_ARGS__)                                                                \
    EXPECT(memcmp(&Got, &Expected, sizeof Got) == 0, "%d times %s", Count, #__VA_ARGS__);          \
  }

static struct Data Start;

static void compare(int Count, int Near, int Far) {
  COMPARE(simd safelen(8), A[I] = A[I - 8] * 3 + 1)
  COMPARE(simd safelen(16), A[I] = A[I - Far] * 3 + A[I + Near])
  COMPARE(simd safelen(16), unsigned *Alias = Near ? A : B; if (I % 3) A[I] += Alias[I - Far] % 5)
  COMPARE(simd, A[I] = A[I + Near] + 1)
  COMPARE(simd, A[I] = B[I] * 2; B[I] = A[I - 1] + B[I + 1])
  COMPARE(simd safelen(32) reduction(+ : Sum) lastprivate(Last), Last = A[I + Near];
          A[I] = A[I - 33] + I; Sum += Last)
  COMPARE(teams distribute simd num_teams(1) safelen(8), A[I] = A[I - Far] + 7)
  COMPARE(teams distribute simd num_teams(3) safelen(8), A[I] += B[I])
  COMPARE(teams distribute simd dist_schedule(static, 50) lastprivate(Last), Last = A[I]++)

  // CHECK: in_step.c:[[@LINE+1]]:{{.*}} remark: the loop runs on one lane of each team: another iteration
  COMPARE(simd, if (B[I] % 2) A[I] = A[I + Near])
  COMPARE(simd safelen(2), A[I] = A[I - 2] + 1)
}

int main(void) {
  for (int I = 0; I < Size; ++I) {
    Start.A[I] = I * 7919 % 1009;
    Start.B[I] = I * 31 % 17;
  }
  const int Counts[] = {0, 1, 8, 37, Most};
  for (int Each = 0; Each < COUNT_OF(Counts); ++Each)
    compare(Counts[Each], 1, 17);
}
