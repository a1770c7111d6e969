// What a mapped closure has captured is mapped and translated with it, at any depth.
// UNSUPPORTED: plain-clang
// RUN: %compile-cxx -Wno-openmp-mapping -O0 -g %s -o %t && %run %t
// RUN: %compile-cxx -Wno-openmp-mapping -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

namespace {

constexpr int Count = 20;
int Values[Count];

template <typename Body> void each(Body Run) {
#pragma omp target teams distribute parallel for num_teams(2)
  for (int Index = 0; Index < Count; ++Index)
    Run(Index);
}

template <typename Body> void eachPrivate(Body Run) {
#pragma omp target teams distribute parallel for num_teams(2) firstprivate(Run)
  for (int Index = 0; Index < Count; ++Index)
    Run(Index);
}

template <typename Body> void eachLater(const Body &Run) {
#pragma omp target enter data map(to : Run)
#pragma omp target teams distribute parallel for num_teams(2) nowait
  for (int Index = 0; Index < Count; ++Index)
    Run(Index);
#pragma omp taskwait
#pragma omp target exit data map(release : Run)
}

template <typename Body> struct Functor {
  int Padding;
  Body Held;
  void operator()(int Index) const { Held(Index); }
};

template <typename Launch> void expectScale(int Scale, const char *Case, Launch Start) {
#pragma omp target data map(from : Values)
  Start();
  for (int Index = 0; Index < Count; ++Index)
    EXPECT_EQ(Values[Index], Scale * Index, "%s", Case);
}

template <typename Body> void tryAll(int Scale, const char *Case, Body Run) {
  expectScale(Scale, Case, [&] { each(Run); });
  expectScale(Scale, Case, [&] { eachPrivate(Run); });
  expectScale(Scale, Case, [&] { eachLater(Run); });
  expectScale(Scale, Case, [&] { each([=](int Index) { Run(Index); }); });
  expectScale(Scale, Case, [&] { eachPrivate([&](int Index) { Run(Index); }); });
  expectScale(Scale, Case, [&] { each(Functor<Body>{0, Run}); });
}

struct Scaler {
  int By;
  void apply(int *To) {
    tryAll(By, "this", [this, To](int Index) { To[Index] = By * Index; });
  }
};

} // namespace

int main() {
  int *To = Values, Scale = 2;
  static const int Constants[2] = {3, 4};
  const int (&InReadOnlyMemory)[2] = Constants;
  tryAll(2, "by value", [=](int Index) { To[Index] = Scale * Index; });
  Scale = 5;
  tryAll(5, "by reference", [&](int Index) { To[Index] = Scale * Index; });
  EXPECT(To == Values, "the host's pointer is unchanged");
  tryAll(4, "a constant",
         [To, &Seen = InReadOnlyMemory](int Index) { To[Index] = Seen[1] * Index; });
  Scaler{6}.apply(To);

  int Results[Count] = {};
  each([&](int Index) { Results[Index] = Index; });
  EXPECT_EQ(Results[Count - 1], Count - 1, "a referent comes back");
  EXPECT(!omp_target_is_present(&Scale, omp_get_default_device()), "nothing stays mapped");

  const auto Raise = [&] { ++Scale; };
#pragma omp target map(to : Scale)
  Raise();
  EXPECT_EQ(Scale, 5, "a referent that a clause names keeps its map type");
}
