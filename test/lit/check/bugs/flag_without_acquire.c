// A flag that is read without acquire orders nothing.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int Data = 0, Flag = 0, Seen = 0;
#pragma omp target teams num_teams(2) thread_limit(1) map(Data, Flag, Seen)
  if (omp_get_team_num() == 0) {
    Data = 1;
    __atomic_store_n(&Flag, 1, __ATOMIC_RELEASE);
  } else {
    while (!__atomic_load_n(&Flag, BUG(__ATOMIC_RELAXED, __ATOMIC_ACQUIRE))) {
    }
    Seen = Data;
  }
  return Seen != 1;
}

// CHECK: error: kernel '{{.*}}' on device 0, team 1, thread {{[0-9]+}}, at {{[^ ]*}}.c:14:
// CHECK-SAME: data race: this read of byte 0 of 'Data'
// CHECK-SAME: the write by team 0, thread {{[0-9]+}}, at {{[^ ]*}}.c:9
