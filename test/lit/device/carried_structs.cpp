// Small firstprivate objects give the same results whether they travel with the launch or not.
// RUN: %compile-cxx -O0 %s -o %t && %run %t
// RUN: %compile-cxx -O3 -g %s -o %t && %run %t
// RUN: %compile-cxx -O2 %s -o %t && %run %t

// Those that do make no copy: these are the calls of one round of four regions.
// RUN: %if nvidia && eager %{ %python %support/count_calls.py %t forall | FileCheck %s --match-full-lines %}
// CHECK: forall: cuLaunchKernel=4 cuStreamSynchronize=4
#include "../Inputs/expect.h"

namespace {

constexpr int Length = 64;
double Data[Length];

template <typename Body> void forAll(Body Each) {
#pragma omp target teams distribute parallel for
  for (int Index = 0; Index < Length; ++Index)
    Each(Index);
}

template <typename Body> void forAllByReference(const Body &Each) {
#pragma omp target teams distribute parallel for firstprivate(Each)
  for (int Index = 0; Index < Length; ++Index)
    Each(Index);
}

/// Its copy constructor is its own, as a view's that counts references is.
struct View {
  explicit View(double *First) : First(First) {}
  View(const View &Other) : First(Other.First) {} // NOLINT(modernize-use-equals-default)
  double *First;
};

struct [[gnu::packed]] Odd {
  char Tag;
  double Scale;
  short Shifts[3];
  bool IsOn;
  float Tail;
};

void addWithLambdas(double *Device) {
  const double Step = 2;
  const char Small = 3;
  forAll([=](int Index) { Device[Index] += Step * Small; });
  const View Values(Device);
  forAllByReference([=](int Index) { Values.First[Index] += Index; });
  // This one's capture is translated.
  double *Host = Data;
  forAll([Host](int Index) { Host[Index] += 1; });
  const Odd Packed{1, 0.5, {2, 4, 6}, true, 8};
#pragma omp target firstprivate(Packed)
  Data[0] += Packed.IsOn * (Packed.Tag + Packed.Scale * Packed.Shifts[2] + Packed.Tail);
}

void checkOtherUses(int Two) {
  struct {
    int Table[5];
  } Indexed{{1, 2, 3, 4, 5}}, Mapped = Indexed;
  struct {
    int Values[400];
  } Large{{7}};
  int Sum = 0;
#pragma omp target teams distribute parallel for firstprivate(Indexed, Large) reduction(+ : Sum)
  for (int Index = 0; Index < 5; ++Index)
    Sum += Indexed.Table[Index] + Large.Values[0];
  EXPECT_EQ(Sum, 15 + 5 * 7, "an index that varies, beside an object that is too large");

#pragma omp target firstprivate(Indexed) map(from : Sum) nowait
  {
    Indexed.Table[Two] = 30;
    Sum = Indexed.Table[2] + Indexed.Table[4];
  }
  Indexed.Table[4] = 0;
#pragma omp taskwait
  EXPECT_EQ(Sum, 35, "a copy that a deferred kernel writes");

#pragma omp target data map(to : Mapped)
  {
    Mapped.Table[1] = 0;
#pragma omp target map(from : Sum)
    {
      const auto Whole = Mapped;
      Sum = Whole.Table[1];
    }
  }
  EXPECT_EQ(Sum, 2, "a mapped object that the kernel only copies");
}

} // namespace

int main(int Count, char **Words) {
  targetIsGpu();
  const int Rounds = Count > 3 ? strtol(Words[3], nullptr, 10) : 1;
#pragma omp target data map(Data)
  for (int Round = 0; Round < Rounds; ++Round)
    addWithLambdas(static_cast<double *>(omp_get_mapped_ptr(Data, 0)));
  for (int Index = 0; Index < Length; ++Index)
    EXPECT_EQ(Data[Index], Rounds * (7 + Index + (Index ? 0 : 12)), "element %d", Index);
  checkOtherUses(*static_cast<volatile int *>(&Count) ? 2 : 0);
}
