// One binary uses both vendors' GPUs and the host device at once, and copies between any two.
// REQUIRES: simulated, nvidia, hsa
// RUN: %ferry-cc --offload-arch=sm_90,gfx90a,host -O2 -Wall -Wextra -Werror %s -o %t
// RUN: %ferry run --simulate sm_90,gfx90a -- %t | grep -x 'nvidia amd'

// NVIDIA's GPUs come first, then AMD's, then host devices, whatever the order of the list.
// RUN: env FERRY_HOST_DEVICES=1 %ferry run --simulate gfx90a,sm_90,gfx90a -- %t | grep -x 'nvidia amd amd host'
// RUN: env CUDA_VISIBLE_DEVICES=-1 %ferry run --simulate sm_90,gfx90a -- %t | grep -x amd
// RUN: env ROCR_VISIBLE_DEVICES=1 %ferry run --simulate sm_90,gfx908,gfx90a -- %t | grep -x 'nvidia amd'

// A driver that fails does not take the other with it, nor go unmentioned.
// RUN: env FERRY_SIM_FAIL=cuInit:1:803 %ferry run --simulate sm_90,gfx90a -- %t 2>&1 | FileCheck %s
// CHECK: warning: going on without some GPUs{{.*}}cuInit: CUDA_ERROR_SYSTEM_DRIVER_MISMATCH
// CHECK: amd

// A driver starts only for a program with code for it.
// DEFINE: %{started} = env FERRY_SIM_RECORD=%t.record %ferry run --simulate sm_90,gfx90a -- %t.one && \
// DEFINE:   grep '"init"' %t.record | grep -oE 'cuda|hsa' | xargs echo | grep -x
// RUN: %ferry-cc --offload-arch=gfx90a %S/Inputs/where.c -o %t.one && %{started} hsa
// RUN: %ferry-cc --offload-arch=sm_90 %S/Inputs/where.c -o %t.one && %{started} cuda
#include "../Inputs/expect.h"

enum { ThreadsPerDevice = 3, Terms = 300, Large = 5 << 20 };

static const char *vendorOf(int Device) {
  int Vendor = 0;
#pragma omp target map(from : Vendor) device(Device)
#if defined __NVPTX__
  Vendor = 1;
#elif defined __AMDGCN__
  Vendor = 2;
#else
  Vendor = omp_is_initial_device() ? 3 : 0;
#endif
  return (const char *[]){"host", "nvidia", "amd", "fallback"}[Vendor];
}

/// Makes numbers on one device, and sums them on the next.
static void relay(int From, int To, long Factor) {
  long *Made = omp_target_alloc(Terms * sizeof(long), From), Sum = 0;
  long *Copy = omp_target_alloc(Terms * sizeof(long), To);
#pragma omp target teams distribute parallel for is_device_ptr(Made) device(From)
  for (int Term = 0; Term < Terms; ++Term)
    Made[Term] = Factor * Term;
  EXPECT_EQ(omp_target_memcpy(Copy, Made, Terms * sizeof(long), 0, 0, To, From), 0, "the copy");
#pragma omp target teams distribute parallel for is_device_ptr(Copy) device(To) reduction(+ : Sum)
  for (int Term = 0; Term < Terms; ++Term)
    Sum += Copy[Term];
  EXPECT_EQ(Sum, Factor * Terms * (Terms - 1) / 2, "from device %d to %d", From, To);
  omp_target_free(Made, From);
  omp_target_free(Copy, To);
}

/// More than one buffer's worth goes from the host through every device, and back.
static void tour(int Devices) {
  unsigned char *Here = omp_target_alloc(Large, Devices);
  for (int Index = 0; Index < Large; ++Index)
    Here[Index] = Index % 251;
  for (int To = 0, From = Devices; To <= Devices; From = To++) {
    unsigned char *There = omp_target_alloc(Large, To);
    EXPECT_EQ(omp_target_memcpy(There, Here, Large, 0, 0, To, From), 0, "to device %d", To);
    omp_target_free(Here, From);
    Here = There;
  }
  for (int Index = 0; Index < Large; ++Index)
    EXPECT_EQ(Here[Index], Index % 251, "byte %d", Index);
  omp_target_free(Here, Devices);
}

int main(void) {
  int Devices = omp_get_num_devices();
#pragma omp parallel num_threads(ThreadsPerDevice *Devices)
  for (int Me = omp_get_thread_num(), Round = 0; Round < 3; ++Round)
    relay(Me % Devices, (Me + 1) % Devices, 10 * Me + Round);
  tour(Devices);
  for (int Device = 0; Device < Devices; ++Device)
    printf("%s%c", vendorOf(Device), Device + 1 < Devices ? ' ' : '\n');
}
