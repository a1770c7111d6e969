// Locks exclude, and do not hang, however threads of one warp come to contend for them.
// UNSUPPORTED: eager
// RUN: %compile-cxx -O0 -g %s -o %t && %run %t
// RUN: %compile-cxx -O2 %s -o %t && %run %t
#include "../Inputs/expect.h"

enum { Accounts = 5, Count = 140, Threads = 70 };

struct Bank {
  omp_lock_t Locks[Accounts];
  int Balances[Accounts];

  int add(int Account, int Amount) {
    const int Before = Balances[Account];
    // The flush gives other threads the chance to intrude.
#pragma omp flush
    Balances[Account] = Before + Amount;
    return Before;
  }
};

class Guard {
public:
  explicit Guard(omp_lock_t &Lock) : Lock(Lock) { omp_set_lock(&Lock); }
  ~Guard() { omp_unset_lock(&Lock); }

private:
  omp_lock_t &Lock;
};

/// Warps want the same locks from different lanes.
static int oneOfMany(Bank &B, int I) {
  omp_set_lock(&B.Locks[I % Accounts]);
  const int Before = B.add(I % Accounts, 1);
  omp_unset_lock(&B.Locks[I % Accounts]);
  return Before;
}

static int twoExits(Bank &B, int I) {
  omp_set_lock(&B.Locks[0]);
  const int Before = B.add(0, 1);
  if (I % 3 == 0) {
    omp_unset_lock(&B.Locks[0]);
    return -Before;
  }
  B.add(1, I);
  omp_unset_lock(&B.Locks[0]);
  return Before + 1000;
}

/// One thread's second lock is its neighbour's first.
static int nested(Bank &B, int I) {
  const int From = I % (Accounts - 1);
  omp_set_lock(&B.Locks[From]);
  omp_set_lock(&B.Locks[From + 1]);
  B.add(From, -1), B.add(From + 1, 2);
  omp_unset_lock(&B.Locks[From]);
  omp_unset_lock(&B.Locks[From + 1]);
  return 0;
}

static int guarded(Bank &B, int I) {
  const Guard Held(B.Locks[I % 2]);
  if (I % 7 == 0)
    return 0;
  return B.add(I % 2, 1);
}

/// The host device's locks own memory.
static void forEachLock(Bank &B, bool Create) {
  for (omp_lock_t &Lock : B.Locks)
    Create ? omp_init_lock(&Lock) : omp_destroy_lock(&Lock);
}

template <int (*Step)(Bank &, int)> static void compare(const char *Name, auto Normalize) {
  Bank Serial = {}, Parallel = {};
  int Expected = 0, Results[Count];
  forEachLock(Serial, true);
  for (int I = 0; I < Count; ++I)
    Expected += Normalize(Step(Serial, I), I);
  forEachLock(Serial, false);

#pragma omp target data map(Parallel)
  {
#pragma omp target
    forEachLock(Parallel, true);
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(Threads)                \
    map(from : Results)
    for (int I = 0; I < Count; ++I)
      Results[I] = Step(Parallel, I);
#pragma omp target
    forEachLock(Parallel, false);
  }
  for (int I = 0; I < Count; ++I)
    Expected -= Normalize(Results[I], I);
  EXPECT_EQ(Expected, 0, "%s, results", Name);
  for (int A = 0; A < Accounts; ++A)
    EXPECT_EQ(Parallel.Balances[A], Serial.Balances[A], "%s, account %d", Name, A);
}

/// Each thread holds a lock of its own across a barrier.
static void acrossBarrier() {
  omp_lock_t Locks[Threads];
  int Board[Threads] = {}, Stale = 0;
#pragma omp target parallel num_threads(Threads) map(Locks, Board) reduction(+ : Stale)
  {
    const int Id = omp_get_thread_num();
    omp_init_lock(&Locks[Id]);
    omp_set_lock(&Locks[Id]);
    Board[Id] = 1;
#pragma omp barrier
    Stale += Board[omp_get_num_threads() - 1 - Id] != 1;
    omp_unset_lock(&Locks[Id]);
    omp_destroy_lock(&Locks[Id]);
  }
  EXPECT_EQ(Stale, 0, "a barrier under a lock");
}

int main() {
  targetIsGpu();
  const auto AsItIs = [](int Result, int) { return Result; };
  compare<oneOfMany>("one of many", AsItIs);
  compare<twoExits>("two exits", [](int Result, int I) { return I % 3 ? Result - 1000 : -Result; });
  compare<nested>("nested", AsItIs);
  compare<guarded>("guarded", AsItIs);
  acrossBarrier();
}
