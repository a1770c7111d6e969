// Without recursion, an unoptimized program keeps the driver's small stacks.
// REQUIRES: nvidia, lazy, !check
// RUN: %compile -O0 -g %s -o %t && rm -f %t.record
// RUN: env FERRY_SIM_RECORD=%t.record %run %t
// RUN: FileCheck %s < %t.record
// CHECK: "stack_resizes":0
#include "../Inputs/expect.h"

static int sumInRegion(int Count) {
  int Sum = 0;
#pragma omp parallel for reduction(+ : Sum) firstprivate(Count)
  for (int I = 0; I < Count; ++I)
    Sum += I;
  return Sum;
}

int main(int One, char **Arguments) {
  (void)Arguments;
  int Total = 0, Count = 10 * One;
#pragma omp target map(Total)
#pragma omp parallel for num_threads(3) reduction(+ : Total) firstprivate(Count)
  for (int I = 0; I < 3; ++I)
    Total += sumInRegion(Count);
#pragma omp target map(Total)
  Total += sumInRegion(Count);
  EXPECT_EQ(Total, 4 * 45, "the sum");
}
