// A kernel for blocks of 1,024 threads gets them, though it calls a function that would take more
// registers through a pointer, a virtual table or the state machine.
// REQUIRES: gpu
// UNSUPPORTED: eager
// RUN: %compile-cxx -O0 -g %s -o %t && %run %t
// RUN: %compile-cxx -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <utility>

#pragma omp begin declare target
/// Keeps all of its values alive at once.
template <size_t... I> long mix(const volatile long *Table, int Rounds, std::index_sequence<I...>) {
  long Values[] = {Table[I]...};
  unsigned long Total = 0;
  for (int Round = 0; Round < Rounds; ++Round)
    ((Total += Values[I] = Values[I] * Total % 1024 + Table[I]), ...);
  return (Total + ... + Values[I]) % 1000;
}

constexpr int Width = 60;
[[gnu::noinline]] long heavy(const long *Table, int Rounds) {
  return mix(Table, Rounds, std::make_index_sequence<Width>());
}
long light(const long *Table, int Rounds) { return Table[Rounds]; }
long (*Choices[])(const long *, int) = {heavy, light};

struct Input {
  long Table[Width];
};
struct Method {
  virtual Input apply(Input From) const { return From; }
};
struct HeavyMethod : Method {
  Input apply(Input From) const override { return {{heavy(From.Table, 1)}}; }
};
#pragma omp end declare target

int main(int One, char **) {
  Input In;
  for (int I = 0; I < Width; ++I)
    In.Table[I] = I;
  const long Wanted = heavy(In.Table, One);
  int Threads = 0, Wrong = 0;
#pragma omp target teams distribute parallel for num_teams(1) thread_limit(1024)                   \
    reduction(+ : Wrong) reduction(max : Threads)
  for (int I = 0; I < 1024; ++I) {
    const HeavyMethod Own;
    const auto *Any = static_cast<const Method *>(escape(const_cast<HeavyMethod *>(&Own)));
    Wrong += Choices[I % 2](In.Table, One) != (I % 2 ? 1 : Wanted);
    const Input Out = Any->apply(In);
    Wrong += Out.Table[0] != Wanted;
    Threads = omp_get_num_threads();
  }
  EXPECT_EQ(Threads, 1024, "the block");
#pragma omp target teams num_teams(1) thread_limit(1024) map(Wrong)
  {
    stayGeneric();
#pragma omp parallel num_threads(40) reduction(+ : Wrong)
    Wrong += mix(In.Table, One, std::make_index_sequence<Width>()) != Wanted;
  }
  EXPECT_EQ(Wrong, 0, "the results");
}
