// What a deferred kernel prints appears by the time that its task is complete.
// REQUIRES: threads
// RUN: %compile -O1 %s -o %t && %run %t | FileCheck %s
// CHECK: from the kernel: 7
// CHECK-NEXT: after the taskwait
#include <stdio.h>

int main(void) {
#pragma omp target nowait
  printf("from the kernel: %d\n", 7);
#pragma omp taskwait
  puts("after the taskwait");
}
