// Of all the threads that reach a function's static variable, one initializes it and the rest wait.
// Such variables end in the reverse order.
// UNSUPPORTED: eager
// RUN: %compile-cxx -O0 %s -o %t && %run %t | FileCheck %s --match-full-lines
// RUN: %compile-cxx -O2 %s -o %t && %run %t | FileCheck %s --match-full-lines
// CHECK: end of 2500
// CHECK-NEXT: end of 50
// CHECK-NOT: {{.}}
#include "../Inputs/expect.h"

struct Slow {
  int Sum = 0;
  Slow(int &Made, int Step) {
#pragma omp atomic
    ++Made;
    for (int I = 0; I < 50; ++I)
      *static_cast<int *>(escape(&Sum)) += Step;
  }
  ~Slow() { printf("end of %d\n", Sum); }
};

inline int inner(int &Made) {
  static const Slow Shared(Made, 1);
  return Shared.Sum;
}

static int outer(int &Made) {
  static const Slow Shared(Made, escape(&Made) ? inner(Made) : 0);
  return Shared.Sum;
}

int main() {
  targetIsGpu();
  int Made = 0, Sums[512];
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(128) map(Made, Sums)
  for (int I = 0; I < COUNT_OF(Sums); ++I)
    Sums[I] = I % 3 ? outer(Made) : inner(Made);
  EXPECT_EQ(Made, 2, "initializations");
  for (int I = 0; I < COUNT_OF(Sums); ++I)
    EXPECT_EQ(Sums[I], I % 3 ? 2500 : 50, "thread %d", I);
}
