// A region inside another has one thread, and the routines that describe regions say so.
// REQUIRES: gpu
// UNSUPPORTED: eager
// RUN: %compile -O0 %s -o %t && %run %t
// RUN: %compile -O1 %s -o %t && %run %t
// RUN: %compile -O2 %s -o %t && %run %t
// RUN: %compile -O3 %s -o %t && %run %t
#include "../Inputs/expect.h"

enum { Threads = 40 };

/// Returns the line of the first wrong answer, or 0. The outermost region has \p Size threads.
static int describe(int Level, int Id, int Size) {
#define REQUIRE(Condition)                                                                         \
  if (!(Condition))                                                                                \
  return __LINE__
  REQUIRE(omp_get_level() == Level);
  REQUIRE(omp_get_thread_num() == (Level == 1 ? Id : 0));
  REQUIRE(omp_get_num_threads() == (Level == 1 ? Size : 1));
  REQUIRE(omp_get_active_level() == (Level > 0 && Size > 1));
  REQUIRE(omp_in_parallel() == (Level > 0 && Size > 1));
  for (int Ancestor = 0; Ancestor <= Level; ++Ancestor) {
    REQUIRE(omp_get_ancestor_thread_num(Ancestor) == (Ancestor == 1 ? Id : 0));
    REQUIRE(omp_get_team_size(Ancestor) == (Ancestor == 1 ? Size : 1));
  }
  REQUIRE(omp_get_ancestor_thread_num(Level + 1) == -1 && omp_get_team_size(-1) == -1);
  return 0;
}

static void note(int *FirstFault, int Line) {
  if (Line != 0 && *FirstFault == 0)
    *FirstFault = Line;
}

/// Threads nest to different depths, so a nested region must wait for nobody.
static void nest(int *Fault, int Level, int Id, int Size) {
  note(Fault, describe(Level, Id, Size));
  if (Level > Id % 4)
    return;
  int Sum = 0;
#pragma omp parallel num_threads(8)
  {
#pragma omp for reduction(+ : Sum)
    for (int I = 1; I <= 10; ++I)
      Sum += I;
#pragma omp single
    nest(Fault, Level + 1, Id, Size);
  }
  note(Fault, Sum == 55 ? describe(Level, Id, Size) : __LINE__);
}

static void enter(int *Faults, int Size) {
  const int Id = omp_get_thread_num();
  nest(&Faults[Id], 1, Id, Size);
}

static void check(const int *Faults, const char *Mode, int Size) {
  for (int Id = 0; Id < Threads; ++Id)
    EXPECT_EQ(Faults[Id], 0, "the faulty line; %s, thread %d of %d", Mode, Id, Size);
}

int main(void) {
  for (int Active = 0; Active < 2; ++Active) {
    const int Size = Active ? Threads : 1;
    int Faults[Threads] = {0};
#pragma omp target parallel num_threads(Threads) if (parallel : Active) map(Faults)
    enter(Faults, Size);
    check(Faults, "SPMD", Size);

#pragma omp target map(Faults)
    {
      omp_set_num_threads(Threads);
#pragma omp parallel if (Active)
      enter(Faults, Size);
      note(Faults, describe(0, 0, 1));
    }
    check(Faults, "generic", Size);

    int Before = -1, Inside = -1, After = -1;
#pragma omp target map(Before, Inside, After)
    {
      Before = omp_get_level();
#pragma omp parallel num_threads(Threads) if (Active)
#pragma omp masked filter(Size - 1)
#pragma omp parallel
      Inside = 100 * omp_get_level() + omp_get_ancestor_thread_num(1);
      After = omp_get_level();
    }
    EXPECT(Before == 0 && After == 0, "levels %d and %d outside the region", Before, After);
    EXPECT_EQ(Inside, 200 + Size - 1, "convertible");
  }
}
