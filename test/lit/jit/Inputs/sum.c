// Prints which GPU's code ran, and fails unless the results are right. It has a variable, an
// indirect call, a reduction and printf, so that every kind of symbol has to survive.
#include "../../Inputs/expect.h"

#pragma omp begin declare target
int Offset = 5;
static long twice(long Value) { return 2 * Value + Offset; }
long (*volatile Transform)(long) = twice;
#pragma omp end declare target

int main(void) {
  long Sum = 0;
  Offset = 7;
#pragma omp target update to(Offset)
#pragma omp target teams distribute parallel for reduction(+ : Sum) num_teams(2) thread_limit(64)
  for (long Index = 0; Index < 200; ++Index)
    Sum += Transform(Index);
  EXPECT_EQ(Sum, 199 * 200 + 7 * 200, "the sum");
  EXPECT(targetIsGpu(), "it ran on a GPU");
#pragma omp target
  printf("the offset is %d\n", Offset);
}
