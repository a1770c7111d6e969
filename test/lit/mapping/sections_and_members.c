// Sections and members are found through their base, keep their alignment, and attach pointers.
// RUN: %compile -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <stdint.h>

enum { Long = 1 << 20 };
static int Big[Long];

static void pointerBeforeItsSection(void) {
  // The section lies megabytes past the pointer, which the region uses with no clause.
  int *Base = Big;
  Big[Long - 2] = 4;
#pragma omp target data map(tofrom : Base[Long - 4 : 4])
  {
#pragma omp target
    Base[Long - 2] *= 5;
    EXPECT_EQ(Big[Long - 2], 4, "the region used the device's copy");
  }
  EXPECT_EQ(Big[Long - 2], 20, "a pointer finds the section that was mapped through it");
}

static void implicitMapOfAPart(void) {
  int Array[64] = {0};
#pragma omp target data map(tofrom : Array[8 : 4])
  {
#pragma omp target
    Array[9] = 6;
  }
  EXPECT_EQ(Array[9], 6, "an implicit map means the part that is present");
}

static void membersKeepAlignment(void) {
  struct {
    int Skipped, First;
    _Alignas(32) double Wide;
  } Record = {1, 2, 3};
  uintptr_t Address = 0;
#pragma omp target map(tofrom : Record.First, Record.Wide) map(from : Address)
  {
    Record.Wide += Record.First;
    Address = (uintptr_t)escape(&Record.Wide);
  }
  EXPECT_EQ(Record.Wide, 5, "members");
  EXPECT_EQ(Address % 32, 0, "a struct that is mapped from its middle");
}

static void nestedPointers(void) {
  int Leaves[4] = {1, 2, 3, 4};
  struct Branch {
    int Scale, *Leaves;
  } Branch = {10, Leaves};
  struct {
    struct Branch *Only;
  } Tree = {&Branch};
#pragma omp target enter data map(to : Tree)
#pragma omp target enter data map(to : Tree.Only[0 : 1])
#pragma omp target enter data map(to : Tree.Only->Leaves[1 : 3])
#pragma omp target map(alloc : Tree)
  Tree.Only->Leaves[2] *= Tree.Only->Scale++;
#pragma omp target exit data map(from : Tree.Only->Leaves[1 : 3])
#pragma omp target exit data map(from : Tree.Only[0 : 1])
#pragma omp target exit data map(from : Tree)
  EXPECT(Tree.Only == &Branch && Branch.Leaves == Leaves, "the host's pointers stay");
  EXPECT_EQ(Leaves[2], 30, "two levels down");
  EXPECT_EQ(Branch.Scale, 11, "the bytes beside an attached pointer");
  EXPECT(!omp_target_is_present(&Branch, omp_get_default_device()), "nothing stays mapped");
}

int main(void) {
  targetIsGpu();
  pointerBeforeItsSection();
  implicitMapOfAPart();
  membersKeepAlignment();
  nestedPointers();
}
