// Constants that are mapped both ways, as they are by default, are not written back to.
// RUN: %compile -O2 %s -o %t && %run %t
// RUN: %compile -O2 -fno-pie -no-pie %s -o %t && %run %t
#include "../Inputs/expect.h"

static const int Small[] = {1, 2, 3};
static const int Large[1 << 16] = {4, 5};
/// The loader writes its address, and protects it afterwards.
static const struct {
  const char *Name;
  int Value;
} Relocated[] = {{"one", 6}, {"two", 7}};
static int Sum[1];

int main(int Count, char **Arguments) {
  (void)Arguments;
  const int *Through = Large;
#pragma omp target map(Through[0 : 2])
  Sum[0] = Small[Count] + Through[Count] + Relocated[Count].Value;
#pragma omp target data map(always, tofrom : Large)
#pragma omp target
  Sum[0] += Large[Count];
  EXPECT_EQ(Sum[0], 2 + 5 + 7 + 5, "the sum");
}
