// A reduction takes objects whose operators make temporaries, and objects that own memory.
// UNSUPPORTED: eager
// RUN: %compile-cxx -Wno-openmp-mapping -O0 -g %s -o %t && %run %t
// RUN: %compile-cxx -Wno-openmp-mapping -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

#include <complex>

namespace {

constexpr int Count = 150;

struct Point {
  float X = 0, Y = 0, Z = 0;
  Point operator+(Point Other) const { return {X + Other.X, Y + Other.Y, Z + Other.Z}; }
};

void temporaries() {
  Point Sum, Pair[2];
  std::complex<double> Phase, Turn = 1;
#pragma omp declare reduction(turn : std::complex<double> : omp_out *= omp_in)                     \
    initializer(omp_priv = 1)
#pragma omp target teams distribute parallel for num_teams(2) reduction(+ : Sum, Pair, Phase)      \
    reduction(turn : Turn)
  for (int I = 0; I < Count; ++I) {
    Sum = Sum + Point{1, 2, 3};
    Pair[I % 2] = Pair[I % 2] + Point{0, 0, 1};
    Phase += std::complex<double>(1, -1);
    Turn *= std::complex<double>(0, 1);
  }
  EXPECT(Sum.X == Count && Sum.Z == 3 * Count && 2 * Pair[1].Z == Count, "the points");
  EXPECT(Phase == std::complex<double>(Count, -Count) && Turn == -1.0, "the complex numbers");
}

int Live = 0;
#pragma omp declare target(Live)

/// It points at the heap, and into itself.
struct Tally {
  Tally() { __atomic_fetch_add(&Live, 1, __ATOMIC_RELAXED); }
  Tally(const Tally &) = delete;
  ~Tally() {
    *OnHeap = -1;
    delete OnHeap;
    __atomic_fetch_sub(&Live, 1, __ATOMIC_RELAXED);
  }
  void add(long First, long Second) { *OnHeap += First, *Within += Second; }

  long *OnHeap = new long(0);
  long Own = 0, *Within = &Own;
};
#pragma omp declare reduction(+ : Tally : omp_out.add(*omp_in.OnHeap, *omp_in.Within))

void ownersInRegion() {
  long First = 0, Second = 0, Visits = 0;
#pragma omp target map(First, Second, Visits)
  {
    Tally Total;
#pragma omp parallel for num_threads(37) reduction(+ : Total, Visits)
    for (int I = 0; I < Count; ++I)
      Total.add(1, 2), ++Visits;
    First = *Total.OnHeap, Second = Total.Own;
  }
  EXPECT(First == Count && Second == 2 * Count && Visits == Count, "%ld and %ld", First, Second);
}

/// The original holds its count itself, so it can be mapped. A private copy allocates.
struct Counter {
  ~Counter() { delete Spill; }
  long value() const { return Held + (Spill ? *Spill : 0); }
  void step() { ++*(Spill ? Spill : Spill = new long(0)); }

  long Held = 0, *Spill = nullptr;
};
#pragma omp declare reduction(+ : Counter : omp_out.Held += omp_in.value())

void ownersInTeams() {
  Counter Total;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(40) reduction(+ : Total)
  for (int I = 0; I < Count; ++I)
    Total.step();
#pragma omp target teams distribute num_teams(2) reduction(+ : Total)
  for (int I = 0; I < Count; ++I)
    Total.step();
  EXPECT_EQ(Total.Held, 2 * Count, "the steps");
}

} // namespace

int main() {
  temporaries();
  ownersInRegion();
  ownersInTeams();
  UPDATE(from(Live))
  EXPECT_EQ(Live, 0, "objects left");
}
