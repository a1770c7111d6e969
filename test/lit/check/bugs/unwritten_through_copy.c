// A copy carries the unwritten state without a report, and the use names both.
// RUN: %twins
#include "../Inputs/twin.h"

struct Point {
  char Tag;
  double X, Y;
};

int main(void) {
  struct Point Old = {0}, New = {0};
  double Y = 0;
#pragma omp target data map(alloc : Old, New)
  {
#pragma omp target
    Old.BUG(X, Y) = 1;
#pragma omp target
    New = Old;
#pragma omp target map(from : Y)
    Y = New.Y + 1;
  }
  return Y != 2;
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:20:
// CHECK-SAME: use of unwritten memory: byte 16 of 'New' (24 bytes, mapped at {{[^ ]*}}.c:13)
// CHECK-SAME: holds what {{[^ ]*}}.c:18 copied from byte {{[0-9]+}} of 'Old'
