// Pools give their memory back before an allocation fails; a real shortage names the variable.
// REQUIRES: simulated
// RUN: %compile -g %s -o %t
// RUN: env FERRY_SIM_MEMORY=24M LIBOMPTARGET_HEAP_SIZE=1M not --crash %run %t 2>&1 | FileCheck %s
#include <stdio.h>

enum { MiB = 1 << 20 };
static char Data[32 * MiB];

int main(void) {
  // Each size is pooled apart, and together they are several times the device's memory.
  for (int Size = 1; Size <= 16; ++Size) {
#pragma omp target map(alloc : Data[0 : Size * MiB])
    Data[0] = 1;
  }
  // CHECK: every size fitted
  fputs("every size fitted\n", stderr);
  // CHECK: error: {{.*}}out_of_memory.c:[[@LINE+1]]: {{.*}}mapping 'Data' (33554432 bytes{{.*}}{{CUDA_ERROR_OUT_OF_MEMORY|hsa_amd_memory_pool_allocate}}{{.*}}FERRY_SIM_MEMORY
#pragma omp target map(alloc : Data)
  Data[0] = 1;
}
