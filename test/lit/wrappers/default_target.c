// With no --offload-arch the wrapper builds for the host device, and says so once.
// REQUIRES: host
// RUN: %ferry-cc -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not={{.}}
// CHECK: ferry-cc: note: building for the host device only; name a GPU with --offload-arch=sm_NN, gfxNNN or native
// RUN: %ferry-cc %t.o -o %t 2>&1 | count 0
// RUN: %run %t
#include <omp.h>

int main(void) {
  int OnHost = 1;
#pragma omp target map(from : OnHost)
  OnHost = omp_is_initial_device();
  return OnHost;
}
