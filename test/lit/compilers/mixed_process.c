// A library of clang 19 and a program of the wrappers share one runtime, and so their mappings.
// REQUIRES: has-clang-19
// RUN: %clang-19 -O2 -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: %compile -O2 %s %t.so -Wl,--allow-shlib-undefined -o %t && %ferry run -- %t
#include "../Inputs/expect.h"

void twice(int *Value);

#ifdef LIBRARY
void twice(int *Value) {
#pragma omp target map(present, alloc : Value[0 : 1])
  *Value *= 2;
}
#else
int main(void) {
  targetIsGpu();
  int Value = 3;
#pragma omp target data map(Value)
  {
#pragma omp target map(alloc : Value)
    ++Value;
    twice(&Value);
    EXPECT_EQ(Value, 3, "the host's copy");
  }
  EXPECT_EQ(Value, 8, "what both have done");
}
#endif
