// Atomics of every size, and reductions of arrays and complex numbers, are exact.
// REQUIRES: gpu
// UNSUPPORTED: eager
// RUN: %compile -Wno-atomic-alignment -O2 %s -o %t -latomic && %run %t
#include "Inputs/require.h"

#include <complex.h>

enum { Count = 200, Bins = 5 };

struct Triple {
  long Words[3];
};

static void atomics(void) {
  struct {
    signed char Byte;
    short Half;
    float complex Narrow;
    double complex Wide;
    __int128 Integer, Builtin;
    struct Triple Counters, Swapped;
  } V = {0};
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(70) map(V)
  for (int K = 0; K < Count; ++K) {
#pragma omp atomic
    V.Byte += K % 2;
#pragma omp atomic
    V.Half -= 3;
#pragma omp atomic
    V.Narrow += 1 + 2 * I;
#pragma omp atomic
    V.Wide += 3 + 4 * I;
#pragma omp atomic
    V.Integer += ~0UL;
    __atomic_fetch_add(&V.Builtin, ~0UL, __ATOMIC_SEQ_CST);

    struct Triple Old, New;
    __atomic_load(&V.Counters, &Old, __ATOMIC_SEQ_CST);
    do
      New = (struct Triple){{Old.Words[0] + 1, Old.Words[1] + 2, Old.Words[2] + 3}};
    while (
        !__atomic_compare_exchange(&V.Counters, &Old, &New, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
    __atomic_exchange(&V.Swapped, &New, &Old, __ATOMIC_SEQ_CST);
    REQUIRE(Old.Words[2] == 3 * Old.Words[0]);
    __atomic_store(&V.Swapped, &New, __ATOMIC_SEQ_CST);
  }
  EXPECT_NO_FAULT("a torn value");
  EXPECT(V.Byte == Count / 2 && V.Half == -3 * Count, "narrow");
  EXPECT(V.Narrow == Count * (1 + 2 * I) && V.Wide == Count * (3 + 4 * I), "complex");
  EXPECT(V.Integer == (__int128)~0UL * Count && V.Builtin == V.Integer, "128 bits");
  EXPECT(V.Counters.Words[2] == 3L * Count && V.Swapped.Words[0] > 0, "24 bytes");
}

#define REDUCTIONS reduction(+ : Whole, Part [1:3], Sum) reduction(* : Product)
#define ADD(K) ++Whole[(K) % Bins], ++Part[1 + (K) % 2], Sum += (K) + I, Product *= I

static void reductions(int Teams, int Threads) {
  int Whole[Bins] = {0};
  short Part[Bins] = {7};
  double complex Sum = 0;
  float complex Product = 2;
#pragma omp target teams distribute parallel for num_teams(Teams) thread_limit(Threads) REDUCTIONS
  for (int K = 0; K < Count; ++K)
    ADD(K);
#pragma omp target teams distribute num_teams(Teams) thread_limit(192) REDUCTIONS
  for (int First = 0; First < Count; First += 50) {
#pragma omp parallel for num_threads(Threads) REDUCTIONS
    for (int K = First; K < First + 50; ++K)
      ADD(K);
  }
  for (int Bin = 0; Bin < Bins; ++Bin)
    EXPECT_EQ(Whole[Bin], 2 * Count / Bins, "%d x %d", Teams, Threads);
  EXPECT(Part[0] == 7 && Part[1] == Count && Part[2] == Count && Part[3] == 0, "%d x %d", Teams,
         Threads);
  EXPECT(Sum == Count * (Count - 1 + 2 * I) && Product == 2, "%d x %d", Teams, Threads);
}

int main(void) {
  atomics();
  const int Shapes[][2] = {{1, 1}, {2, 31}, {5, 97}, {35, 3}, {3, 128}};
  for (int S = 0; S < COUNT_OF(Shapes); ++S)
    reductions(Shapes[S][0], Shapes[S][1]);
}
