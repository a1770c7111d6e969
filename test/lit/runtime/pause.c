// A soft pause gives idle memory back and keeps all state. A hard one starts the device afresh.
// REQUIRES: two-devices
// UNSUPPORTED: eager
// RUN: %compile -O1 -fopenmp-version=52 %s -o %t && env OMP_TARGET_OFFLOAD=default FERRY_SIM_MEMORY=64M %run %t 2>&1 | FileCheck %s
#include "../Inputs/expect.h"

int Counter = 10;
#pragma omp declare target enter(Counter)
static int Data[16];

static int bump(int Device) {
  int Seen = 0;
#pragma omp target map(from : Seen) device(Device)
  Seen = ++Counter;
  return Seen;
}

int main(void) {
  targetIsGpu();
#pragma omp target enter data map(to : Data)
  EXPECT_EQ(bump(0) + bump(1), 22, "at first");
  EXPECT_EQ(omp_pause_resource(omp_pause_soft, 0), 0, "a soft pause");
  EXPECT_EQ(bump(0), 12, "after a soft pause");
  EXPECT(omp_target_is_present(Data, 0), "after a soft pause");

  // Together these are more than a simulated GPU has, and none is freed.
  for (int Time = 0; Time < 3; ++Time) {
    EXPECT(omp_target_alloc(30 << 20, 0), "allocation %d", Time);
    EXPECT_EQ(omp_pause_resource(omp_pause_hard, 0), 0, "a hard pause");
    EXPECT(!omp_target_is_present(Data, 0), "after a hard pause");
    EXPECT_EQ(bump(0), 11, "after a hard pause");
  }
  EXPECT_EQ(bump(1), 12, "the other device");

  // CHECK-NOT: ferry:
  // CHECK: ferry: warning: omp_pause_resource failed: there is no device 99
  EXPECT(omp_pause_resource(omp_pause_soft, 99), "a device that is not there");
  EXPECT_EQ(omp_pause_resource_all(omp_pause_hard), 0, "every device");
  EXPECT_EQ(bump(0) + bump(1), 22, "after a pause of every device");
}
