// A flag that is set without release orders nothing.
// RUN: %twins
// RUN: %optimized-twins
#include "../Inputs/twin.h"

int main(void) {
  int Data = 0, Flag = 0, Seen = 0;
#pragma omp target teams num_teams(2) thread_limit(1) map(Data, Flag, Seen)
  if (omp_get_team_num() == 0) {
    Data = 1;
    __atomic_store_n(&Flag, 1, BUG(__ATOMIC_RELAXED, __ATOMIC_RELEASE));
  } else {
    while (!__atomic_load_n(&Flag, __ATOMIC_ACQUIRE)) {
    }
    Seen = Data;
  }
  return Seen != 1;
}

// CHECK: error: kernel '{{.*}}' on device 0, team 1, thread {{[0-9]+}}, at {{[^ ]*}}.c:15:
// CHECK-SAME: data race: this read of byte 0 of 'Data'
// CHECK-SAME: the write by team 0, thread {{[0-9]+}}, at {{[^ ]*}}.c:10
