#include <omp.h>

#pragma omp begin declare target
void takeLock(omp_lock_t *Lock) { omp_set_lock(Lock); }
#pragma omp end declare target
