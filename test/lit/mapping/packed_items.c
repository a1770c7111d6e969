// Small items share a block and a copy on a GPU, and still behave as if each had its own: they are
// aligned, attached and private, and go one by one in any order.
// REQUIRES: threads
// RUN: %compile -O1 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <stdint.h>

struct Node {
  int *Values;
  int Sum;
};

static void oneRegion(int Round) {
  _Alignas(256) char Wide[256] = {1};
  char Odd[3] = {2, 3, 4};
  int Values[4] = {Round, 1, 2, 3}, Own[2] = {5, 6}, Out[2] = {0};
  struct Node Holder = {Values, 0};
#pragma omp target map(to : Odd, Wide, Holder.Values[0 : 4]) map(Holder) map(from : Out)           \
    firstprivate(Own)
  {
    Holder.Sum = Holder.Values[0] + Odd[2] + Wide[0] + ++Own[1];
    Out[0] = (int)((uintptr_t)escape(Wide) % 256);
    Out[1] = Own[0];
  }
  EXPECT_EQ(Holder.Sum, Round + 12, "round %d", Round);
  EXPECT(Holder.Values == Values && Out[0] == 0 && Out[1] == 5 && Own[1] == 6, "round %d", Round);
}

static void outliveEachOther(int Round) {
  int First[4] = {1}, Second[4] = {Round}, Third[4] = {3};
#pragma omp target enter data map(to : First, Second, Third)
#pragma omp target exit data map(delete : First, Third)
  // It would take the block, if that were free.
  oneRegion(Round);
  Second[0] = -1;
#pragma omp target exit data map(from : Second)
  EXPECT_EQ(Second[0], Round, "the last of three");
}

int main(void) {
  targetIsGpu();
#pragma omp parallel for num_threads(3)
  for (int Round = 0; Round < 30; ++Round)
    outliveEachOther(Round);
}
