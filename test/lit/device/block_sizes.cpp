// A generic kernel has as many workers as its thread_limit says, if the largest block has room.
// UNSUPPORTED: eager
// RUN: %compile-cxx -DWARP_SIZE=%warp-size -O0 %s -o %t && %run %t
// RUN: %compile-cxx -DWARP_SIZE=%warp-size -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

enum { Count = 150 };

template <int Limit> static void run(bool OnGpu) {
  int Sum = 0, Size = 0, Reported = 0;
#pragma omp target teams num_teams(1) thread_limit(Limit) map(Sum, Size, Reported)
  {
    int Local[Count];
    stayGeneric();
    Reported = omp_get_max_threads();
#pragma omp parallel
    {
#pragma omp for
      for (int I = 0; I < Count; ++I)
        Local[I] = I;
#pragma omp for reduction(+ : Sum)
      for (int I = 0; I < Count; ++I)
        Sum += Local[Count - 1 - I];
#pragma omp single
      Size = omp_get_num_threads();
    }
  }
  EXPECT_EQ(Sum, Count * (Count - 1) / 2, "thread_limit(%d)", Limit);
  EXPECT(Size >= 1 && Size <= Limit, "%d threads under thread_limit(%d)", Size, Limit);
  if (OnGpu) {
    EXPECT_EQ(Size, Limit < 1024 - WARP_SIZE ? Limit : 1024 - WARP_SIZE, "thread_limit(%d)", Limit);
    EXPECT_EQ(Reported, Size, "thread_limit(%d)", Limit);
  }
}

template <int... Limits> static void runAll(bool OnGpu) { (run<Limits>(OnGpu), ...); }

int main() { runAll<1, 7, 32, 33, 40, 64, 65, 100, 128, 129, 256, 1024>(targetIsGpu()); }
