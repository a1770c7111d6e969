// Sections that are large, empty, spread over several mappings, around pointers, or wrong.
// UNSUPPORTED: check, plain-clang
// RUN: %compile -O2 %s -o %t && %run %t
// RUN: not --crash %run %t step 2>&1 | FileCheck %s --check-prefix=STEP
// STEP: error: the section 'Small[0:2:Step]' has a step of 0, and a step must be positive
// RUN: not --crash %run %t beyond 2>&1 | FileCheck %s --check-prefix=BEYOND
// BEYOND: error: the section {{.*}} goes beyond the array's 6 elements in dimension 2
#include "../Inputs/expect.h"

enum { Tall = 24, Wide = 32 << 10 };
static long Large[Tall][Wide + 1];
static int Small[6][6];

/// It takes more than one batch of pinned memory.
static void large(void) {
#pragma omp target data map(to : Large)
  {
    for (int Row = 0; Row < Tall; ++Row)
      Large[Row][0] = Large[Row][Wide - 1] = Large[Row][Wide] = Row + 1;
    UPDATE(to(Large[:] [0:Wide]))
    for (int Row = 0; Row < Tall; ++Row)
      Large[Row][0] = Large[Row][Wide - 1] = -1;
    UPDATE(from(Large[:] [1:Wide]))
  }
  for (int Row = 0; Row < Tall; ++Row)
    EXPECT(Large[Row][0] == -1 && Large[Row][Wide - 1] == Row + 1 && Large[Row][Wide] == 0,
           "row %d", Row);
}

static void spread(int None) {
  for (int Row = 0; Row < 6; Row += 2) {
#pragma omp target enter data map(to : Small[Row])
  }
  for (int Row = 0; Row < 6; ++Row)
    Small[Row][1] = Small[Row][2] = 1;
#pragma omp target update from(Small[0 : 6][1 : 1])
#pragma omp target update from(Small[0 : None][2 : 1])
  for (int Row = 0; Row < 6; ++Row)
    EXPECT(Small[Row][1] == Row % 2 && Small[Row][2] == 1, "rows mapped one by one, row %d", Row);
}

static void aroundPointers(int Count) {
  static int Cells[12][4];
  struct Node {
    int Value, *Cells;
  } Nodes[12];
  int *Rows[3] = {Cells[1], Cells[3], Cells[5]};
  for (int Index = 0; Index < Count; ++Index)
    Nodes[Index] = (struct Node){Index, Cells[Index]};
#pragma omp target data map(to : Nodes) map(to : Nodes[4].Cells[0 : 4])
  {
    Nodes[4].Value = Nodes[5].Value = -1;
#pragma omp target update from(Nodes[0 : 6 : 2])
  }
  EXPECT(Nodes[4].Value == 4 && Nodes[4].Cells == Cells[4] && Nodes[5].Value == -1, "attached");

#pragma omp target data map(to : Cells)
  {
    Cells[3][0] = Cells[3][1] = Cells[5][2] = 1;
#pragma omp target update from(Rows[1 : 2][1 : 2])
  }
  EXPECT(Cells[3][0] == 1 && Cells[3][1] == 0 && Cells[5][2] == 0, "a section of pointers");
}

int main(int Count, char **Arguments) {
  const int Step = Count - 2;
  if (Count > 1 && Arguments[1][0] == 's') {
#pragma omp target update to(Small[0 : 2 : Step])
  } else if (Count > 1) {
#pragma omp target update to(Small[0 : 2][Count : 5])
  }
  large();
  spread(Count - 1);
  aroundPointers(11 + Count);
}
