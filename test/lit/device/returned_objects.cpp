// A function's result can be built in the heap, in a member, or in a variable that threads share.
// UNSUPPORTED: eager
// RUN: %compile-cxx -O0 %s -o %t && %run %t
// RUN: %compile-cxx -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

/// It cannot be moved, so it is built in its last place.
struct Anchored {
  explicit Anchored(int Value) : Value(Value) {}
  Anchored(const Anchored &) = delete;
  int read() const { return Self == this ? Value : -1000; }
  const Anchored *Self = this;
  int Value;
};
struct Plain {
  int Values[40];
};

[[gnu::noinline]] static Anchored anchored(int Value) { return Anchored(Value); }
[[gnu::noinline]] static Plain plain(int Value) { return {{1, Value}}; }

struct Both {
  Plain First;
  Anchored Second;
};
[[gnu::noinline]] static Both both(int Value) { return {plain(Value), anchored(Value)}; }

int main() {
  targetIsGpu();
  int Sum = 0;
#pragma omp target map(Sum)
  {
    const Both *InHeap = new Both(both(1));
    const Anchored Shared = anchored(10);
    const Plain AlsoShared = plain(100);
#pragma omp parallel for reduction(+ : Sum)
    for (int I = 0; I < 5; ++I)
      Sum += InHeap->First.Values[1] + InHeap->Second.read() + Shared.read() + AlsoShared.Values[1];
    delete InHeap;
  }
  EXPECT_EQ(Sum, 5 * 112, "five threads' readings");
}
