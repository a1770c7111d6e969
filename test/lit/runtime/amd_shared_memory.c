// An MI300A with XNACK shares the host's storage, and there omp_target_alloc's pages go to the GPU.
// REQUIRES: once, hsa
// RUN: %ferry-cc -O1 --offload-arch=gfx942 %s -o %t
// DEFINE: %{go} = %ferry run --simulate gfx942 -- %t
// RUN: env HSA_XNACK=1 FERRY_SIM_PROFILE=apu %{go} | grep -x shared
// RUN: env HSA_XNACK=1 FERRY_SIM_PROFILE=apu OMPX_APU_MAPS=off %{go} | grep -x copied
// RUN: env FERRY_SIM_PROFILE=apu %{go} 2>&1 | FileCheck %s --implicit-check-not={{.}}
// CHECK: copied
// RUN: env HSA_XNACK=1 %{go} | grep -x copied
// RUN: %ferry-cc -O1 -DSHARED --offload-arch=gfx942 %s -o %t
// RUN: env HSA_XNACK=1 FERRY_SIM_RECORD=%t.record %{go} | grep -x shared
// RUN: grep '"hsa_amd_svm_attributes_set":1' %t.record
#ifdef SHARED
#pragma omp requires unified_shared_memory
#endif

#include "../Inputs/expect.h"

int main(void) {
  int Value = 1, Back = 0, *Own = omp_target_alloc(sizeof(int), 0);
#pragma omp target map(to : Value) is_device_ptr(Own)
  *Own = ++Value;
  omp_target_memcpy(&Back, Own, sizeof Back, 0, 0, omp_get_initial_device(), 0);
  EXPECT_EQ(Back, 2, "the allocation");
  omp_target_free(Own, 0);
  puts(Value == 2 ? "shared" : "copied");
}
