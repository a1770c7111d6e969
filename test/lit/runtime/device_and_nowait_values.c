// device(n) and nowait(c) follow values that are known only at run time.
// RUN: %compile -fopenmp-version=60 -O0 %s -o %t && %run %t
// RUN: %compile -fopenmp-version=60 -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <unistd.h>

static int Evaluations;
static int initialDevice(void) { return ++Evaluations, -1; }

static void devices(void) {
  int Where = initialDevice(), OnHost = 0, Data = 0;
#pragma omp target device(initialDevice()) map(from : OnHost)
  OnHost = omp_is_initial_device();
  EXPECT(OnHost && Evaluations == 2, "a region on omp_initial_device");
  const int Constant = -1;
#pragma omp target device(Constant) map(from : OnHost)
  OnHost = omp_is_initial_device();
  EXPECT(OnHost, "a number that is no constant expression in C");
#pragma omp target enter data device(Where) map(to : Data)
#pragma omp target data device(Where) map(to : Data)
  EXPECT(!omp_target_is_present(&Data, 0), "data constructs on omp_initial_device");
  omp_interop_t Object = omp_interop_none;
#pragma omp interop init(target : Object) device(Where)
  EXPECT(Object == omp_interop_none, "interop on omp_initial_device");
  for (; Where <= 0; ++Where) {
#pragma omp target device(Where) map(from : OnHost) nowait
    OnHost = omp_is_initial_device();
#pragma omp taskwait
    EXPECT_EQ(OnHost, Where < 0, "a deferred region on device %d", Where);
  }
}

// Clang-tidy reads this file as OpenMP 5.2.
#if _OPENMP > 202111
static void waits(int Never) {
  int Value = 2, Gate = 0;
#pragma omp target nowait(Never) map(Value)
  Value *= 3;
  EXPECT_EQ(Value, 6, "a condition that is false");
#pragma omp target enter data nowait(0) map(to : Value)
#pragma omp target nowait(0) map(alloc : Value)
  ++Value;
#pragma omp target exit data nowait(Never) map(from : Value)
  EXPECT_EQ(Value, 7, "data constructs, and a constant");

  // If the region were not deferred, this thread would never open the gate.
  omp_event_handle_t Opened = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : Gate) detach(Opened)
    {
    }
#pragma omp target nowait(!Never) depend(in : Gate) map(Value)
    ++Value;
    omp_fulfill_event(Opened);
#pragma omp taskwait
  }
  EXPECT_EQ(Value + Gate, 8, "a condition that is true");

#pragma omp parallel num_threads(3)
  {
#pragma omp single nowait(Never)
    usleep(20000), Value = 9;
    EXPECT_EQ(Value, 9, "the barrier of a worksharing construct");
  }
}
#endif

int main(int Count, char **Arguments) {
  (void)Arguments;
  devices();
#if _OPENMP > 202111
  waits(Count > 1);
#endif
  return Count != 1;
}
