// Atomics work in memory that an AMD GPU shares with the host, and stay fast in its own.
// REQUIRES: amd
// RUN: %ferry-cc -O2 --offload-arch=gfx90a %s -o %t && %ferry run --simulate gfx90a -- %t
// RUN: env HSA_XNACK=1 OMPX_APU_MAPS=on %ferry run --simulate gfx90a -- %t
// RUN: %compile -O0 %s -o %t.plain && %run %t.plain
// RUN: llvm-objcopy --dump-section=.llvm.offloading=%t.bin %t && llvm-offload-binary %t.bin --image=file=%t.image,arch=gfx90a
// RUN: llvm-objdump -d %t.image | FileCheck %s
// CHECK-DAG: global_atomic_add_f64
// CHECK-DAG: global_atomic_cmpswap_x2

// RUN: %ferry-cc -O2 --offload-arch=gfx90a -DSHARED %s -o %t && env HSA_XNACK=1 %ferry run --simulate gfx90a -- %t
// RUN: llvm-objcopy --dump-section=.llvm.offloading=%t.bin %t && llvm-offload-binary %t.bin --image=file=%t.image,arch=gfx90a
// RUN: llvm-objdump -d %t.image | FileCheck %s --check-prefix=SHARED --implicit-check-not=atomic_add_f64
// SHARED: atomic_cmpswap_x2
#ifdef SHARED
#pragma omp requires unified_shared_memory
#endif

#include "../Inputs/expect.h"

enum { Bins = 8, Terms = 160 };

static void count(double *Sums, unsigned *Bits) {
#pragma omp target teams distribute parallel for is_device_ptr(Sums, Bits) num_teams(2)
  for (int Term = 0; Term < Terms; ++Term) {
#pragma omp atomic
    Sums[Term % Bins] += 1;
#pragma omp atomic
    *Bits |= 1U << Term % Bins;
  }
}

static void countMapped(double *Sums) {
#pragma omp target teams distribute parallel for map(Sums[0 : Bins]) num_teams(2)
  for (int Term = 0; Term < Terms; ++Term) {
#pragma omp atomic
    Sums[Term % Bins] += 1;
  }
}

static void countThroughStruct(double *Sums) {
  struct {
    double *Sums;
  } Holder = {Sums};
#pragma omp target teams distribute parallel for map(to : Holder) num_teams(2)
  for (int Term = 0; Term < Terms; ++Term) {
#pragma omp atomic
    Holder.Sums[Term % Bins] += 1;
  }
}

int main(void) {
  double Own[Bins] = {0};
  unsigned OwnBits = 0;
  countMapped(Own);
#pragma omp target data map(Own, OwnBits) use_device_addr(Own, OwnBits)
  count(Own, &OwnBits);
  EXPECT(Own[3] == 2.0 * Terms / Bins && OwnBits == 255, "in the GPU's memory");

  double *Pinned = omp_calloc(Bins + 1, sizeof(double), llvm_omp_target_host_mem_alloc);
  unsigned *Bits = (unsigned *)(Pinned + Bins);
  count(Pinned, Bits);
  countThroughStruct(Pinned);
  EXPECT(Pinned[3] == 2.0 * Terms / Bins && *Bits == 255, "in pinned memory");
  omp_free(Pinned, llvm_omp_target_host_mem_alloc);
}
