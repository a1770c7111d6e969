// A fence for the thread's own team orders nothing for another.
// RUN: %twins
#include "../Inputs/twin.h"

#ifdef __NVPTX__
#define TEAM_FENCE() __nvvm_membar_cta()
#else
#define TEAM_FENCE() __scoped_atomic_thread_fence(__ATOMIC_RELEASE, __MEMORY_SCOPE_WRKGRP)
#endif

int main(void) {
  int Data = 0, Flag = 0, Seen = 0;
#pragma omp target teams num_teams(2) thread_limit(1) map(Data, Flag, Seen)
  if (omp_get_team_num() == 0) {
    Data = 1;
    BUG(TEAM_FENCE(), __atomic_thread_fence(__ATOMIC_RELEASE));
    __atomic_store_n(&Flag, 1, __ATOMIC_RELAXED);
  } else {
    while (!__atomic_load_n(&Flag, __ATOMIC_ACQUIRE)) {
    }
    Seen = Data;
  }
  return Seen != 1;
}

// CHECK: error: kernel '{{.*}}' on device 0, team 1, thread {{[0-9]+}}, at {{[^ ]*}}.c:21:
// CHECK-SAME: data race: this read of byte 0 of 'Data'
// CHECK-SAME: the write by team 0, thread {{[0-9]+}}, at {{[^ ]*}}.c:15
