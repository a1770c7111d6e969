// A write past a declare target variable is reported.
// RUN: %twins
#include "../Inputs/twin.h"

int Table[4];
#pragma omp declare target enter(Table)

int main(void) {
  int Index = BUG(4, 3);
#pragma omp target
  Table[Index] = 1;
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:11:
// CHECK-SAME: 0 bytes past the end of the 16-byte variable 'Table'
