// Lanes of one AMD wavefront cannot contend for a lock that another file takes for them. That is an
// error with a remedy, not a hang. Locks of their own are fine.
// REQUIRES: amd
// RUN: %compile -O2 %s %S/Inputs/take_lock.c -o %t && %run %t
// RUN: not --crash %run %t contend 2>&1 | FileCheck %s
// CHECK: ferry: error: threads of one wavefront wait for the same lock, {{.*}}; set and unset it
#include <omp.h>

enum { Threads = 8 };

void takeLock(omp_lock_t *Lock);

int main(int Argc, char **Argv) {
  (void)Argv;
  omp_lock_t Locks[Threads];
#pragma omp target parallel num_threads(Threads) map(alloc : Locks)
  {
    const int Id = omp_get_thread_num();
    omp_init_lock(&Locks[Id]);
#pragma omp barrier
    omp_lock_t *Wanted = &Locks[Argc > 1 && Id == 5 ? 2 : Id];
    takeLock(Wanted);
    omp_unset_lock(Wanted);
  }
}
