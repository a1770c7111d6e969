// Reductions are exact for any number of threads and teams, in every mode.
// UNSUPPORTED: eager
// RUN: %compile -O0 %s -o %t && %run %t
// RUN: %compile -O1 %s -o %t && %run %t
// RUN: %compile -O2 %s -o %t && %run %t
// RUN: %compile -O3 %s -o %t && %run %t
// RUN: %if gpu %{ %compile -O2 --general-runtime %s -o %t && %run %t %}
#include "../Inputs/expect.h"

enum { Count = 700 };

/// Larger than one shuffle, and made of parts of different sizes.
struct Span {
  long Low, High;
  short Members;
};

static struct Span join(struct Span A, struct Span B) {
  return (struct Span){A.Low < B.Low ? A.Low : B.Low, A.High > B.High ? A.High : B.High,
                       (short)(A.Members + B.Members)};
}

#pragma omp declare reduction(join : struct Span : omp_out = join(omp_out, omp_in))                \
    initializer(omp_priv = {1L << 60, -(1L << 60), 0})

static long term(int I) { return (I * 7919L) % 1009 + (1L << 33); }

struct Result {
  double Sum;
  unsigned char Parity;
  struct Span Span;
};

#define VARIABLES                                                                                  \
  double Sum = 5;                                                                                  \
  unsigned char Parity = 0;                                                                        \
  struct Span Span = {term(0), term(0), 0}
#define REDUCTIONS reduction(+ : Sum) reduction(^ : Parity) reduction(join : Span)
#define ADD(I)                                                                                     \
  Sum += (double)term(I), Parity ^= (unsigned char)term(I),                                        \
      Span = join(Span, (struct Span){term(I), term(I), 1})

static struct Result serial(void) {
  VARIABLES;
  for (int I = 0; I < Count; ++I)
    ADD(I);
  return (struct Result){Sum, Parity, Span};
}

static struct Result spmd(int Teams, int Threads) {
  VARIABLES;
#pragma omp target teams distribute parallel for num_teams(Teams) thread_limit(Threads) REDUCTIONS
  for (int I = 0; I < Count; ++I)
    ADD(I);
  return (struct Result){Sum, Parity, Span};
}

/// The region leaves some of the block's threads out.
static struct Result spmdNarrow(int Teams, int Threads) {
  VARIABLES;
#pragma omp target teams distribute parallel for num_teams(Teams) thread_limit(192)                \
    num_threads(Threads) REDUCTIONS
  for (int I = 0; I < Count; ++I)
    ADD(I);
  return (struct Result){Sum, Parity, Span};
}

static struct Result generic(int Teams, int Threads) {
  VARIABLES;
#pragma omp target teams distribute num_teams(Teams) thread_limit(192) REDUCTIONS
  for (int First = 0; First < Count; First += 100) {
    stayGeneric();
#pragma omp parallel for num_threads(Threads) REDUCTIONS
    for (int I = First; I < First + 100; ++I)
      ADD(I);
  }
  return (struct Result){Sum, Parity, Span};
}

#define SCALARS                                                                                    \
  double Sum = 5;                                                                                  \
  unsigned char Parity = 0;                                                                        \
  long Low = term(0), High = term(0);                                                              \
  short Members = 0
#define SCALAR_REDUCTIONS                                                                          \
  reduction(+ : Sum, Members) reduction(^ : Parity) reduction(min : Low) reduction(max : High)
#define ADD_SCALARS(I)                                                                             \
  Sum += (double)term(I), Parity ^= (unsigned char)term(I), ++Members,                             \
      Low = term(I) < Low ? term(I) : Low, High = term(I) > High ? term(I) : High

static struct Result convertible(int Teams, int Threads) {
  SCALARS;
#pragma omp target teams distribute num_teams(Teams) thread_limit(192) SCALAR_REDUCTIONS
  for (int First = 0; First < Count; First += 100) {
#pragma omp parallel for num_threads(Threads) SCALAR_REDUCTIONS
    for (int I = First; I < First + 100; ++I)
      ADD_SCALARS(I);
  }
  return (struct Result){Sum, Parity, {Low, High, Members}};
}

static struct Result withoutParallel(int Teams, int Threads) {
  SCALARS;
#pragma omp target teams distribute num_teams(Teams) thread_limit(Threads) SCALAR_REDUCTIONS
  for (int I = 0; I < Count; ++I)
    ADD_SCALARS(I);
  return (struct Result){Sum, Parity, {Low, High, Members}};
}

int main(void) {
  const struct {
    const char *Name;
    struct Result (*Run)(int, int);
  } Modes[] = {{"SPMD", spmd},
               {"SPMD, narrow", spmdNarrow},
               {"generic", generic},
               {"convertible", convertible},
               {"without parallel", withoutParallel}};
  const struct {
    int Teams, Threads;
  } Shapes[] = {{1, 1},  {1, 128}, {2, 3},   {3, 31},  {5, 32}, {4, 33},
                {7, 97}, {33, 2},  {45, 40}, {70, 64}, {2, 65}};
  const int OnGpu = targetIsGpu();
  const struct Result Expected = serial();
  for (int M = 0; M < COUNT_OF(Modes); ++M) {
    for (int S = 0; S < COUNT_OF(Shapes); ++S) {
      // The host device has a CPU thread for each team.
      const int Teams = OnGpu || Shapes[S].Teams < 2 ? Shapes[S].Teams : 2;
      const struct Result Got = Modes[M].Run(Teams, Shapes[S].Threads);
      char Case[64];
      snprintf(Case, sizeof(Case), "%s, %d x %d", Modes[M].Name, Teams, Shapes[S].Threads);
      EXPECT_EQ(Got.Sum, Expected.Sum, "%s", Case);
      EXPECT_EQ(Got.Parity, Expected.Parity, "%s", Case);
      EXPECT_EQ(Got.Span.Low, Expected.Span.Low, "%s", Case);
      EXPECT_EQ(Got.Span.High, Expected.Span.High, "%s", Case);
      EXPECT_EQ(Got.Span.Members, Count, "%s", Case);
    }
  }
}
