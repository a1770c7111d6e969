// A failed assertion on a GPU says where and what, and fails the region.
// REQUIRES: gpu
// RUN: %compile -O2 %s -o %t && %run %t
// RUN: not --crash %run %t extra 2>&1 | FileCheck %s
#include <assert.h>

int main(int Argc, char **Argv) {
  (void)Argv;
#pragma omp target
  // CHECK: assertion.c:[[@LINE+1]]: {{.*}}main{{.*}}: Assertion `Argc == 1' failed.
  assert(Argc == 1);
}
