// In a binary of plain clang, a strided update moves the right elements or is an error.
// REQUIRES: host && (once || plain-clang)
// DEFINE: %{plain} = %plain-clang -O1 %s -o %t
// RUN: %{plain} && %ferry run -- %t
// RUN: %if clang-23 %{ %ferry run -- %t block %} %else %{ not --crash %ferry run -- %t block 2>&1 | FileCheck %s %}
// RUN: %if clang-23 %{ %ferry run -- %t stepped %} %else %{ not --crash %ferry run -- %t stepped 2>&1 | FileCheck %s %}
// CHECK: error: clang has not said which elements {{.*}} dimension 1 has a lower bound, and may have a step too; build the program with ferry-cc
// RUN: %{plain} -g && %ferry run -- %t block
// RUN: %if !clang-23 %{ not --crash %ferry run -- %t stepped 2>&1 | FileCheck %s %}
#include "../Inputs/expect.h"

#include <string.h>

static char Grid[8][6];

static void expectMoved(const char *Wanted) {
  char Moved[sizeof Grid * 3] = "";
  for (int At = 0; At < (int)sizeof Grid; ++At)
    if (!Grid[At / 6][At % 6])
      snprintf(Moved + strlen(Moved), 4, "%d ", At);
  EXPECT(strcmp(Moved, Wanted) == 0, "%s moved, not %s", Moved, Wanted);
  memset(Grid, 1, sizeof Grid);
}

int main(int Count, char **Arguments) {
#pragma omp target enter data map(to : Grid)
  memset(Grid, 1, sizeof Grid);
#pragma omp target update from(Grid[0 : 3][0 : 1])
  expectMoved("0 6 12 ");
#pragma omp target update from(Grid[0 : 2 : 3][1 : 2 : 2])
  expectMoved("1 3 19 21 ");
#if __clang_major__ >= 22
  char *Flat = Grid[0];
#pragma omp target update from(Flat[5 : Count + 1 : 4])
  expectMoved(Count > 1 ? "5 9 13 " : "5 9 ");
#endif
  // No shorter row would hold these columns, so there is no step.
#pragma omp target update from(Grid[1 : 2][4 : 2])
  expectMoved("10 11 16 17 ");
  if (Count > 1 && Arguments[1][0] == 'b') {
#pragma omp target update from(Grid[1 : 3][0 : 1])
    expectMoved("6 12 18 ");
  } else if (Count > 1) {
#pragma omp target update from(Grid[1 : 2 : 2][0 : 2])
    expectMoved("6 7 18 19 ");
  }
}
