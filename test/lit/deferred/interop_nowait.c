// An interop construct with nowait does not wait for the regions that it depends on, yet orders the
// program's own work between those and the ones after it.
// REQUIRES: gpu
// RUN: %compile -O1 -fopenmp-version=52 %s -o %t && %run %t
#include "../Inputs/foreign_copies.h"
#include "Inputs/gate.h"

static int *First, *Second;

static void betweenRegions(int *Go) {
  static int Round;
  const int Value = ++Round;
  int *From = First, *To = Second, Sum = 0;
  omp_interop_t Object = omp_interop_none;
#pragma omp target is_device_ptr(From, Go) nowait depend(out : From[0])
  {
    SPIN_UNTIL(Go)
    for (int Index = 0; Index < Words; ++Index)
      From[Index] = Value;
  }
#pragma omp interop init(targetsync : Object) nowait depend(in : From[0])
  // A copy engine of an AMD GPU takes no notice of a queue.
  if (omp_get_interop_int(Object, omp_ipr_fr_id, NULL) == Cuda)
    copyWithCuda(Object, To, From);
  else
    To = From;
#pragma omp interop use(Object) nowait depend(out : To[0])
#pragma omp target is_device_ptr(To) map(Sum) nowait depend(in : To[0])
  for (int Index = 0; Index < Words; ++Index)
    Sum += To[Index];
#pragma omp interop destroy(Object) nowait depend(in : To[0])
  EXPECT(Object == omp_interop_none, "after destroy");
  RAISE(Go);
#pragma omp taskwait
  EXPECT_EQ(Sum, Words * Value, "what the first region wrote");
}

int main(void) {
  First = omp_target_alloc(Words * sizeof(int), 0);
  Second = omp_target_alloc(Words * sizeof(int), 0);
  runWarm(betweenRegions);
  omp_target_free(First, 0);
  omp_target_free(Second, 0);
}
