// Each launch runs its own function's kernel, where clang gives two functions' kernels one name or
// one function's two.
// RUN: %compile-cxx -O1 -DOTHER -c %s -o %t.o && %compile-cxx -O1 %s %t.o -o %t && %run %t
#include "../Inputs/expect.h"

template <typename Body> int onDevice(Body Run) {
  int Result = 0;
#pragma omp target map(from : Result)
  Result = Run();
  return Result;
}

#ifdef OTHER
constexpr int Own = 2;
#else
constexpr int Own = 1;
#endif

namespace {
struct Functor {
  int operator()() const { return Own; }
};
} // namespace

static int local() {
  int Result = onDevice(Functor()) + onDevice([] { return 10 * Own; });
#pragma omp target map(Result)
  Result += 100 * Own;
  return Result;
}

#ifdef OTHER
int othersLocal() { return local(); }
#else
int othersLocal();

int main() {
  EXPECT(local() == 111 && othersLocal() == 222, "functions of one name in two files");
  EXPECT_EQ(onDevice([] { return 1; }), 1, "the first closure");
  EXPECT_EQ(onDevice([] { return 2; }), 2, "the second closure");
  // A device's compilation needs the name of this one first.
  const auto Third = [] { return 3; };
  int Result = 0;
#pragma omp target map(from : Result)
  Result = Third();
  EXPECT_EQ(Result, 3, "the third closure");
}
#endif
