// Data moves when a count leaves or reaches zero, or with always, and at no other time.
// RUN: %compile -O1 -fopenmp-extensions %s -o %t && %run %t
#include "../Inputs/expect.h"

static int Value[1];

static int present(void) { return omp_target_is_present(Value, omp_get_default_device()); }

/// Sets the device's copy, and gives what it held.
static int exchange(int New) {
  int Old = 0;
#pragma omp target map(present, alloc : Value) map(from : Old)
  {
    Old = Value[0];
    Value[0] = New;
  }
  return Old;
}

static void nesting(void) {
  Value[0] = 1;
#pragma omp target enter data map(to : Value)
  Value[0] = 2;
#pragma omp target enter data map(to : Value)
  EXPECT_EQ(exchange(3), 1, "a second map copies nothing in");
#pragma omp target exit data map(from : Value)
  EXPECT_EQ(Value[0], 2, "an inner exit copies nothing back");
#pragma omp target map(tofrom : Value)
  Value[0] += 10;
  EXPECT_EQ(Value[0], 2, "nor does an inner region");
#pragma omp target exit data map(from : Value)
  EXPECT_EQ(Value[0], 13, "the last exit copies back");
  EXPECT(!present(), "and unmaps");
}

static void alwaysAndUpdate(void) {
  Value[0] = 1;
#pragma omp target data map(alloc : Value)
  {
#pragma omp target map(always, tofrom : Value)
    Value[0] *= 7;
    EXPECT_EQ(Value[0], 7, "always copies both ways");
    Value[0] = 8;
#pragma omp target update to(Value)
    EXPECT_EQ(exchange(9), 8, "update to");
#pragma omp target update from(Value)
    EXPECT_EQ(Value[0], 9, "update from");
    exchange(10);
  }
  EXPECT_EQ(Value[0], 9, "alloc copies nothing back");
#pragma omp target update from(Value)
#pragma omp target exit data map(from : Value)
  EXPECT_EQ(Value[0], 9, "an update or exit of absent data does nothing");
}

static void deleteAndHold(void) {
  int *Pointer = Value;
  for (int Time = 0; Time < 3; ++Time) {
#pragma omp target enter data map(to : Value)
  }
#pragma omp target exit data map(delete : Pointer[0 : 0])
  EXPECT(!present(), "delete clears any count, also through an empty section");

  Value[0] = 1;
#pragma omp target data map(ompx_hold, tofrom : Value)
  {
#pragma omp target exit data map(delete : Value)
#pragma omp target exit data map(release : Value)
    EXPECT_EQ(exchange(2), 1, "ompx_hold outlasts delete and release");
  }
  EXPECT_EQ(Value[0], 2, "the end of the hold copies back");
  EXPECT(!present(), "and unmaps");
}

int main(void) {
  targetIsGpu();
  nesting();
  alwaysAndUpdate();
  deleteAndHold();
}
