// Firstprivate data and lambdas get copies of their own, and a kernel may have many parameters.
// RUN: %compile-cxx -O2 -Wno-openmp-mapping %s -o %t && %run %t
#include "../Inputs/expect.h"

template <typename Body> static void onDevice(Body Run) {
#pragma omp target
  Run();
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TEN(Do, P)                                                                                 \
  Do(P##0) Do(P##1) Do(P##2) Do(P##3) Do(P##4) Do(P##5) Do(P##6) Do(P##7) Do(P##8) Do(P##9)
#define FORTY(Do) TEN(Do, 1) TEN(Do, 2) TEN(Do, 3) TEN(Do, 4)
#define DECLARE(N) long Array##N[2] = {N, 0};
#define DOUBLE(N) Array##N[1] = 2 * Array##N[0];
#define CHECK(N) EXPECT_EQ(Array##N[1], 2 * N, "one of forty parameters");
// NOLINTEND(bugprone-macro-parentheses)

static void mappedLambda() {
  int Counter = 0;
  auto Bump = [&Counter] { ++Counter; };
#pragma omp target map(tofrom : Bump, Counter)
  Bump();
  Bump();
  EXPECT_EQ(Counter, 2, "a lambda that is copied back keeps the host's addresses");
}

/// Clang passes wrong addresses for both of these.
struct Counters {
  long Step;
  int &First, &Second, &Alias, *Third;

  void throughReferences() {
#pragma omp target
    First += Second++ + Step;
#pragma omp target
    Alias += Second;
  }

  void throughThis() {
#pragma omp target data map(to : this[0 : 1]) map(Third[0 : 1])
    onDevice([this] { *Third += Step; });
  }
};

static void members() {
  int First = 1, Second = 2, Third = 3;
  Counters All{10, First, Second, Second, &Third};
  All.throughReferences();
  EXPECT(First == 13 && Second == 6 && All.Step == 10, "members that are references");
  All.throughThis();
  EXPECT_EQ(Third, 13, "a lambda that captures this");
}

int main() {
  targetIsGpu();

  int Table[100] = {5}, Seen = 0;
  double Scale = 1.5;
  for (int Time = 0; Time < 2; ++Time) {
#pragma omp target firstprivate(Table, Scale) map(from : Seen)
    Seen = static_cast<int>(2 * Scale) * Table[0]++;
    EXPECT_EQ(Seen, 15, "each launch starts from the host's value");
  }
  EXPECT_EQ(Table[0], 5, "firstprivate data stays as it was");

  int Counter = 1, Data[4] = {0}, *Pointer = Data;
#pragma omp target data map(tofrom : Counter, Data)
  {
    onDevice([&Counter, Pointer] { Pointer[3] = ++Counter; });
    EXPECT_EQ(Counter + Data[3], 1, "the lambda used the device's copies");
  }
  EXPECT_EQ(Counter, 2, "a capture by reference");
  EXPECT_EQ(Data[3], 2, "a captured pointer");

  mappedLambda();
  members();

  FORTY(DECLARE)
#pragma omp target
      {FORTY(DOUBLE)} FORTY(CHECK)
}
