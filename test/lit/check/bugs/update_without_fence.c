// On NVIDIA a read-modify-write is relaxed, whatever it asks for, unless a fence precedes it.
// RUN: %twins
#include "../Inputs/twin.h"

#ifdef __NVPTX__
#define ORDER __ATOMIC_SEQ_CST
#else
#define ORDER __ATOMIC_RELAXED
#endif

int main(void) {
  int Data = 0, Flag = 0, Seen = 0;
#pragma omp target teams num_teams(2) thread_limit(1) map(Data, Flag, Seen)
  if (omp_get_team_num() == 0) {
    Data = 1;
    BUG(, __atomic_thread_fence(__ATOMIC_RELEASE));
    __atomic_fetch_add(&Flag, 1, ORDER);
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
