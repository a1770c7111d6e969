// The host device runs its own image, in which omp_is_initial_device() is false and
// omp_get_device_num() is the device's number.
// REQUIRES: host
// RUN: %compile -O0 %s -o %t && %run %t
// RUN: %compile -O2 -fopenmp-version=45 %s -o %t && %run %t
#include "../Inputs/expect.h"

int main(void) {
  EXPECT_EQ(omp_get_num_devices(), 2, "host devices");
  for (int Device = 0; Device < 2; ++Device) {
    int Initial = -1, Number = -1;
#pragma omp target device(Device) map(from : Initial, Number)
    Initial = omp_is_initial_device(), Number = omp_get_device_num();
    EXPECT_EQ(Initial, 0, "on device %d", Device);
    EXPECT_EQ(Number, Device, "on device %d", Device);
  }
  EXPECT_EQ(omp_is_initial_device(), 1, "outside a region");
  EXPECT_EQ(omp_get_device_num(), omp_get_initial_device(), "outside a region");
}
