// Threads can contend for a lock that another file takes for them, also on AMD GPUs.
// REQUIRES: gpu
// RUN: %compile -O2 %s %S/Inputs/take_lock.c -o %t && %run %t && %run %t contend
// RUN: %compile -O0 %s %S/Inputs/take_lock.c -o %t && %run %t contend
#include "../Inputs/expect.h"

enum { Threads = 8 };

void takeLock(omp_lock_t *Lock);

int main(int Argc, char **Argv) {
  (void)Argv;
  omp_lock_t Locks[Threads];
  int Holders[Threads] = {0};
#pragma omp target parallel num_threads(Threads) map(alloc : Locks)
  {
    const int Id = omp_get_thread_num();
    omp_init_lock(&Locks[Id]);
#pragma omp barrier
    const int Wanted = Argc > 1 ? 2 : Id;
    takeLock(&Locks[Wanted]);
    ++Holders[Wanted];
    omp_unset_lock(&Locks[Wanted]);
  }
  EXPECT_EQ(Holders[2], Argc > 1 ? Threads : 1, "the lock's holders");
}
