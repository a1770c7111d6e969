// A loop on the lanes leaves the variables of the kernel's regions to their threads.
// RUN: %compile -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

int main(void) {
  enum { Width = 90 };
  int Out[Width] = {0};
  long Sum = 0;
#pragma omp target teams distribute reduction(+ : Sum) map(Out)
  for (int Once = 0; Once < 1; ++Once) {
#pragma omp simd
    for (int I = 0; I < Width; ++I)
      Out[I] = I;
#pragma omp parallel for schedule(dynamic) reduction(+ : Sum)
    for (int I = 0; I < Width; ++I) {
      int Own = Out[I];
      Sum += *(int *)escape(&Own);
    }
  }
  EXPECT_EQ(Sum, Width * (Width - 1) / 2, "the sum");
}
