// Launches from two host threads race on a mapping that both use.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int Counts[2] = {0}, Started = 0;
#pragma omp target data map(Counts, Started)
#pragma omp parallel num_threads(2)
  {
    const int Own = BUG(0, omp_get_thread_num());
#pragma omp target map(alloc : Started)
    {
      // Neither kernel ends before both have started.
      __atomic_fetch_add(&Started, 1, __ATOMIC_RELAXED);
      while (__atomic_load_n(&Started, __ATOMIC_RELAXED) < 2) {
      }
      ++Counts[Own];
    }
  }
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:17:
// CHECK-SAME: data race: this {{.*}} of byte 0 of 'Counts' (8 bytes, mapped at {{[^ ]*}}.c:7)
// CHECK-SAME: by another launch, of kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:17
