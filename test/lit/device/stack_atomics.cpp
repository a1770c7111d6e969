// An atomic works on a thread's own variable, also through a pointer that may lead elsewhere.
// UNSUPPORTED: eager
// RUN: %compile-cxx -O0 %s -o %t && %run %t
// RUN: %compile-cxx -O3 %s -o %t && %run %t
//
// PTX has no atomics on the stack, so NVIDIA's code must ask where a pointer leads.
// RUN: %if nvidia %{ %compile-cxx -O0 --jit %s -o %t.jit %}
// RUN: %if nvidia %{ llvm-offload-binary %t.jit --image=file=%t.bc,arch=%arch %}
// RUN: %if nvidia %{ llvm-dis %t.bc -o - | FileCheck %s %}
// CHECK: define {{.*}}countThrough
// CHECK-NOT: atomicrmw
// CHECK: call {{.*}}isspacep.local
#include "../Inputs/expect.h"

#include <atomic>

constexpr int Count = 70;

[[gnu::noinline]] static int countThrough(int *Counter) {
  int Old;
#pragma omp atomic capture
  Old = (*Counter)++;
  return Old;
}

int main(int One, char **) {
  int Seen[Count], Shared = 0;
#pragma omp target teams distribute parallel for map(from : Seen) map(Shared)
  for (int I = 0; I < Count; ++I) {
    std::atomic<double> Sum{0};
    Sum += One;
    std::atomic<long> Words[2] = {3, 4};
    long Expected = 3 + I % 2;
    Words[I % 2].compare_exchange_strong(Expected, 10);
    Words[I % 2].store(Words[I % 2].exchange(0) + 10);
    int First = 100, Second = 200;
    countThrough(I % 3 ? &First : &Shared);
    __atomic_fetch_add(I % 2 ? &First : &Second, 1000, __ATOMIC_RELAXED);
    Seen[I] = Sum + Words[I % 2] + First + Second;
  }
  for (int I = 0; I < Count; ++I)
    EXPECT_EQ(Seen[I], 1321 + (I % 3 != 0), "thread %d", I);
  EXPECT_EQ(Shared, (Count + 2) / 3, "the shared counter");
}
