// Every schedule runs each iteration once; `ordered`, doacross loops, `copyprivate`, `lastprivate`,
// `scan` and `scope` keep their promises; and `cancel` has no effect.
// REQUIRES: gpu
// UNSUPPORTED: eager
// RUN: %compile -fopenmp-version=52 -O0 %s -lm -o %t && %run %t
// RUN: %compile -fopenmp-version=52 -O2 %s -lm -o %t && %run %t
#include "Inputs/require.h"

enum { Count = 150, Side = 12 };

struct Data {
  int Runs[Count], Owner[Count], Order[Count], Grid[Side][Side];
  int Next;
};

static void expectRuns(struct Data *D, int Times) {
#pragma omp barrier
#pragma omp single
  for (int I = 0; I < Count; ++I) {
    REQUIRE(D->Runs[I] == Times);
    D->Runs[I] = 0;
  }
}

static void visit(struct Data *D, int I) {
#pragma omp atomic
  ++D->Runs[I];
  D->Owner[I] = omp_get_thread_num();
}

#define LOOP(Type, ...)                                                                            \
  PRAGMA(omp for __VA_ARGS__)                                                                      \
  for (Type I = 0; I < Count; ++I)

static void schedules(struct Data *D) {
  LOOP(int, schedule(dynamic) nowait) visit(D, I);
  LOOP(unsigned, schedule(monotonic : dynamic, 7) nowait) visit(D, I);
  LOOP(long, schedule(guided, 2) nowait) visit(D, I);
  LOOP(unsigned long, schedule(auto) nowait) visit(D, I);
  expectRuns(D, 4);

  for (int Kind = omp_sched_auto; Kind >= (int)omp_sched_static; --Kind) {
    omp_set_schedule((omp_sched_t)Kind, 4);
    LOOP(int, schedule(runtime)) visit(D, I);
  }
  LOOP(int, schedule(static)) REQUIRE(D->Owner[I] == I / 4 % omp_get_num_threads());
  expectRuns(D, 4);

  // Each thread's inner loop interrupts the outer one.
#pragma omp for schedule(dynamic, 2)
  for (int First = 0; First < Count; First += 10)
#pragma omp parallel for schedule(guided)
    for (int I = First; I < First + 10; ++I)
      visit(D, I);
  expectRuns(D, 1);
}

static void append(struct Data *D, int I) {
  if (I % 5 == 3)
    return;
#pragma omp ordered
  D->Order[D->Next++] = I;
}

static void expectOrder(struct Data *D) {
#pragma omp single
  {
    for (int I = 0, At = 0; I < Count; ++I)
      REQUIRE(I % 5 == 3 || D->Order[At++] == I);
    REQUIRE(D->Next == Count / 5 * 4);
    D->Next = 0;
  }
}

static void ordered(struct Data *D) {
  LOOP(int, ordered schedule(static, 2)) {
    REQUIRE(omp_get_thread_num() == I / 2 % omp_get_num_threads());
    append(D, I);
  }
  expectOrder(D);
  LOOP(unsigned, ordered schedule(dynamic)) append(D, I);
  expectOrder(D);
  LOOP(long, ordered) append(D, I);
  expectOrder(D);
}

static int at(struct Data *D, int I, int J) {
  return I < 0 || J < 0 || J >= Side ? 1 : D->Grid[I][J];
}
static int cell(struct Data *D, int I, int J, int Seed) {
  return (at(D, I - 1, J + 1) + 3 * at(D, I, J - 1) + Seed) % 1009;
}

#define WAVEFRONT(Seed, ...)                                                                       \
  PRAGMA(omp for ordered(2) __VA_ARGS__)                                                           \
  for (int I = 0; I < Side; ++I)                                                                   \
    for (int J = 0; J < Side; ++J) {                                                               \
      PRAGMA(omp ordered doacross(sink : I - 1, J + 1) doacross(sink : I, J - 1))                  \
      D->Grid[I][J] = cell(D, I, J, Seed);                                                         \
      PRAGMA(omp ordered doacross(source:))                                                        \
    }                                                                                              \
  PRAGMA(omp for)                                                                                  \
  for (int I = 0; I < Side * Side; ++I)                                                            \
  REQUIRE(D->Grid[I / Side][I % Side] == cell(D, I / Side, I % Side, Seed))

static void doacross(struct Data *D) {
  WAVEFRONT(1);
  WAVEFRONT(2, schedule(dynamic) collapse(2));
}

static void others(struct Data *D) {
  int Number = -1;
  struct {
    _Alignas(64) long Words[3];
  } Record = {{0}};
#pragma omp single copyprivate(Number, Record)
  Record.Words[2] = Number = 7 + omp_get_num_threads();
  REQUIRE(Number == 7 + omp_get_num_threads() && Record.Words[2] == Number);

#pragma omp for schedule(dynamic)
  for (int I = 0; I < Count; ++I) {
#pragma omp cancel for
#pragma omp cancellation point for
    visit(D, I);
  }
  expectRuns(D, 1);
}

static void all(struct Data *D) {
  schedules(D);
  ordered(D);
  doacross(D);
  others(D);
}

#define LASTPRIVATE(...)                                                                           \
  Last = -1;                                                                                       \
  PRAGMA(omp target teams distribute parallel for num_teams(3) thread_limit(32) map(Last)          \
             lastprivate(Last) __VA_ARGS__)                                                        \
  for (int I = 0; I < Trips; ++I)                                                                  \
    Last = 2 * I;                                                                                  \
  EXPECT_EQ(Last, 2 * (Trips - 1), "%d iterations, %s", Trips, #__VA_ARGS__)

static void lastprivate(int Trips) {
  int Last;
  LASTPRIVATE(schedule(dynamic, 3));
  LASTPRIVATE(schedule(static) num_threads(5) if (parallel : Trips > 1));
  LASTPRIVATE(schedule(static, 4) dist_schedule(static));
}

static void scanAndScope(void) {
#pragma omp target
  {
    int Sum = 0, Members = 0, Size = 0, Prefix[Count];
#pragma omp parallel for reduction(inscan, + : Sum)
    for (int I = 0; I < Count; ++I) {
      Sum += I;
#pragma omp scan inclusive(Sum)
      Prefix[I] = Sum;
    }
    for (int I = 0; I < Count; ++I)
      REQUIRE(Prefix[I] == I * (I + 1) / 2);
#pragma omp parallel
    {
#pragma omp scope reduction(+ : Members)
      ++Members;
#pragma omp masked
      Size = omp_get_num_threads();
    }
    REQUIRE(Members == Size);
  }
  EXPECT_NO_FAULT("scan and scope");
}

int main(void) {
  const int Sizes[] = {1, 5, 70, 128};
  for (int S = 0; S < COUNT_OF(Sizes); ++S) {
    const int Size = Sizes[S];
    struct Data Teams[2] = {0};
#pragma omp target parallel num_threads(Size) map(Teams)
    all(Teams);
    EXPECT_NO_FAULT("SPMD, %d threads", Size);
#pragma omp target teams num_teams(2) thread_limit(192) map(Teams)
    {
      stayGeneric();
      if (Size == 1)
        all(&Teams[omp_get_team_num()]);
#pragma omp parallel num_threads(Size)
      all(&Teams[omp_get_team_num()]);
    }
    EXPECT_NO_FAULT("generic, %d threads", Size);
    lastprivate(Size);
  }
  scanAndScope();
}
