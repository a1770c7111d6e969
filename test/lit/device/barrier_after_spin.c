// A barrier holds although lanes reach it while others of their warp still spin in another
// function.
// UNSUPPORTED: eager
// RUN: %compile -O0 %s -o %t && %run %t
// RUN: %compile -O1 %s -o %t && %run %t
// RUN: %compile -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

enum { MaxSize = 128, Phases = 5 };
enum Contention { CompareExchange, Lock, Critical, Kinds };

struct Table {
  unsigned Words[MaxSize / 32];
  int Board[MaxSize], Stale, Size;
  omp_lock_t Lock;
};

__attribute__((noinline)) static void contend(struct Table *T, int Kind) {
  if (Kind == CompareExchange) {
    unsigned *Word = &T->Words[omp_get_thread_num() / 32];
    for (int Left = 2 + T->Size / 1000; Left > 0; --Left) {
      unsigned Seen = __atomic_load_n(Word, __ATOMIC_RELAXED);
      while (!__atomic_compare_exchange_n(Word, &Seen, Seen * 3 + 1, 0, __ATOMIC_RELAXED,
                                          __ATOMIC_RELAXED)) {
      }
    }
  } else if (Kind == Lock) {
    omp_set_lock(&T->Lock);
    ++T->Words[0];
    omp_unset_lock(&T->Lock);
  } else {
#pragma omp critical
    ++T->Words[0];
  }
}

__attribute__((noinline)) static void meet(void) {
#pragma omp barrier
}

static void exercise(struct Table *T, int Kind) {
  const int Id = omp_get_thread_num(), Size = omp_get_num_threads();
#pragma omp single
  omp_init_lock(&T->Lock), T->Size = Size;
  for (int Phase = 1; Phase <= Phases; ++Phase) {
    contend(T, Kind);
    T->Board[Id] = Phase;
    if (Phase % 2) {
      meet();
    } else {
#pragma omp barrier
    }
    if (T->Board[Size - 1 - Id] != Phase) {
#pragma omp atomic
      ++T->Stale;
    }
    meet();
  }
  // The region's own end is a barrier too.
  contend(T, Kind);
  T->Board[Id] = -1;
}

int main(void) {
  const int OnGpu = targetIsGpu();
  for (int Size = 31; Size <= (OnGpu ? MaxSize : 31); Size += 33) {
    for (int Kind = 0; Kind < Kinds; ++Kind) {
      struct Table Spmd = {0}, Generic = {0};
#pragma omp target parallel num_threads(Size) map(Spmd)
      exercise(&Spmd, Kind);
#pragma omp target map(Generic)
      {
        stayGeneric();
#pragma omp parallel num_threads(Size)
        exercise(&Generic, Kind);
        for (int Id = 0; Id < Generic.Size; ++Id)
          Generic.Stale += Generic.Board[Id] != -1;
      }
      EXPECT_EQ(Spmd.Stale, 0, "%d threads, contention %d", Size, Kind);
      EXPECT_EQ(Generic.Stale, 0, "%d threads, contention %d", Size, Kind);
    }
  }
}
