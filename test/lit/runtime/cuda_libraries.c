// Ferry shares the primary context with CUDA libraries, and is not thrown when one changes the
// thread's current context.
// REQUIRES: nvidia
// RUN: %compile -O1 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <dlfcn.h>

static void *Driver;
// Every argument is a pointer or an integer, so one untyped signature serves.
#define DRIVER(Function, ...)                                                                      \
  EXPECT_EQ(((int (*)(void *, ...))dlsym(Driver, #Function))(__VA_ARGS__), 0, #Function)

int main(void) {
  Driver = dlopen("libcuda.so.1", RTLD_NOW);
  EXPECT(Driver, "the driver loads");
  void *Primary = NULL, *Private = NULL, *Current = NULL;
  int *Theirs = NULL, Value = 5;
  DRIVER(cuInit, NULL);
  DRIVER(cuDevicePrimaryCtxRetain, &Primary, 0);
  DRIVER(cuCtxSetCurrent, Primary);
  DRIVER(cuMemAlloc_v2, &Theirs, sizeof Value);
  DRIVER(cuMemcpyHtoD_v2, Theirs, &Value, sizeof Value);
  DRIVER(cuCtxSynchronize, NULL);

  int *Ours = omp_target_alloc(sizeof Value, 0);
#pragma omp target is_device_ptr(Theirs, Ours)
  *Ours = 3 * *Theirs;
  DRIVER(cuMemcpyDtoH_v2, &Value, Ours, sizeof Value);
  EXPECT_EQ(Value, 15, "pointers pass both ways");

  DRIVER(cuCtxCreate_v4, &Private, NULL, 0, 0);
#pragma omp target is_device_ptr(Theirs) map(tofrom : Value)
  Value += *Theirs;
  EXPECT_EQ(Value, 20, "a region under another context");
  DRIVER(cuCtxGetCurrent, &Current);
  EXPECT(Current == Private, "the program's context is current again");

  DRIVER(cuCtxDestroy_v2, Private);
  DRIVER(cuDevicePrimaryCtxRelease_v2, NULL);
#pragma omp target is_device_ptr(Ours) map(tofrom : Value)
  Value += *Ours;
  EXPECT_EQ(Value, 35, "a region after the library has let go");
  omp_target_free(Ours, 0);
}
