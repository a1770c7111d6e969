// The threads of a generic kernel's parallel region reach the region's firstprivate objects.
// RUN: %compile-cxx -Wno-vla-cxx-extension -O0 %s -o %t && %run %t
// RUN: %compile-cxx -Wno-vla-cxx-extension -O2 -g %s -o %t && %run %t
#include "../Inputs/expect.h"

int main(int Count, char **) {
  int Fixed[2] = {1, 2}, Varying[Count + 1], Results[4] = {};
  const auto Closure = [Count](int Index) { return 100 * Count + Index; };
#pragma omp target firstprivate(Fixed, Varying, Closure)
  {
    stayGeneric();
    Varying[1] = 10;
#pragma omp parallel for
    for (int Index = 0; Index < 4; ++Index)
      Results[Index] = Fixed[1] + Varying[1] + Closure(Index);
  }
  EXPECT_EQ(Results[3], 115, "an array, one of variable length, and a closure");
}
