// Two critical sections with different names do not exclude each other.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int Count = 0;
#pragma omp target teams num_teams(2) thread_limit(1) map(Count)
#pragma omp parallel
  if (omp_get_team_num() == 0) {
#pragma omp critical(First)
    ++Count;
  } else {
#pragma omp critical(BUG(Second, First))
    --Count;
  }
  return Count;
}

// CHECK-DAG: error: kernel '{{[^']*}}' on device 0, team {{[0-9]+}}, thread
// CHECK-DAG: data race: this
// CHECK-DAG: of 'Count' (4 bytes, mapped at
// CHECK-DAG: {{[^ ]*}}.c:11{{[:;]}}
// CHECK-DAG: {{[^ ]*}}.c:14{{[:;]}}
