// A thread that never chose a CUDA context has that of its latest region's device.
// REQUIRES: nvidia, two-devices
// RUN: %compile -O1 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <dlfcn.h>

static int deviceAfterRegionOn(int Number) {
  int Current = -1;
#pragma omp target device(Number)
  {}((int (*)(int *))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxGetDevice"))(&Current);
  return Current;
}

int main(void) {
  for (int Round = 0; Round < 4; ++Round)
    EXPECT_EQ(deviceAfterRegionOn(Round % 2), Round % 2, "round %d", Round);
}
