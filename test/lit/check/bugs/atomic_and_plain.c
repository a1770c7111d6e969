// An atomic update races with a plain read in another team.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int Count = 0, Seen[2];
#pragma omp target teams num_teams(2) thread_limit(1) map(Count) map(from : Seen)
  {
    const int Team = omp_get_team_num();
    __atomic_fetch_add(&Count, 1, __ATOMIC_RELAXED);
    Seen[Team] = BUG(Count, __atomic_load_n(&Count, __ATOMIC_RELAXED));
  }
}

// CHECK-DAG: error: kernel '{{[^']*}}' on device 0, team {{[0-9]+}}, thread
// CHECK-DAG: of 'Count' (4 bytes, mapped at
// CHECK-DAG: atomic write
// CHECK-DAG: {{[^ ]*}}.c:10{{[:;]}}
// CHECK-DAG: {{[^ ]*}}.c:11{{[:;]}}
