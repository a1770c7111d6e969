// The threads of a region share what is private to the region, or to their team.
// RUN: %compile -O0 %s -o %t && %run %t
// RUN: %compile -O2 %s -o %t && %run %t
// RUN: not %compile -DDEFERRED -c %s -o %t.o 2>&1 | FileCheck %s
#include "../Inputs/expect.h"

enum { Count = 12 };

static void teamsVariables(void) {
  int Sum = 0, Teams = 0, Bins[Count] = {0};
#pragma omp target teams num_teams(2) reduction(+ : Sum, Teams)
#pragma omp parallel num_threads(2)
  {
#pragma omp single
    ++Teams;
#pragma omp for
    for (int Index = 0; Index < Count; ++Index) {
#pragma omp atomic
      Sum += Index;
    }
  }
  EXPECT(Teams > 0 && Sum == 66 * Teams, "atomics on a teams reduction's variable");

#pragma omp target
#pragma omp teams num_teams(1) reduction(+ : Bins)
#pragma omp parallel for
  for (int Index = 0; Index < Count; ++Index)
    Bins[Index] += Index;
  EXPECT_EQ(Bins[Count - 1], Count - 1, "elements of a teams reduction's array");

  int Own[Count] = {0};
#pragma omp target firstprivate(Own)
#pragma omp parallel num_threads(2)
  {
#pragma omp for
    for (int Index = 0; Index < Count; ++Index)
      Own[Index] = Index;
#pragma omp for
    for (int Index = 0; Index < Count; ++Index)
      Bins[Index] = Own[Count - 1 - Index];
  }
  EXPECT(Bins[0] == Count - 1 && Own[1] == 0, "a region's firstprivate array");
}

static void implicitScalars(int IsOffloaded) {
  int Next = 0, Chosen = 0, Tickets[Count], Sum = 0;
#pragma omp target teams distribute parallel for num_teams(2) if (target : IsOffloaded)
  for (int Index = 0; Index < Count; ++Index) {
#pragma omp atomic capture
    Tickets[Index] = Next++;
  }
  for (int Index = 0; Index < Count; ++Index)
    Sum += Tickets[Index];
  EXPECT(Sum == 66 && Next == 0, "a counter");

#pragma omp target
#pragma omp parallel num_threads(2)
  {
#pragma omp single
    Chosen = 5;
#pragma omp for
    for (int Index = 0; Index < Count; ++Index)
      Tickets[Index] = Chosen;
  }
  EXPECT(Tickets[0] == 5 && Tickets[Count - 1] == 5 && Chosen == 0, "a value from single");

#ifdef DEFERRED
  // CHECK: private_but_shared.c:[[@LINE+1]]:1: error: the threads of this region share 'Next'{{.*}} add map(to: Next)
#pragma omp target parallel nowait
#pragma omp atomic
  ++Next;
#endif
}

int main(void) {
  teamsVariables();
  implicitScalars(1);
  implicitScalars(0);
}
