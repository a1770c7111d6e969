// What the device runtime does not provide fails to link, by name.
// REQUIRES: lazy
// RUN: not %compile -O2 %s -o %t 2>&1 | FileCheck %s
#include <omp.h>

int main(void) {
  int Values[8];
#pragma omp target parallel map(Values)
  {
    // CHECK-DAG: {{Undefined reference to '|undefined symbol: }}__kmpc_dispatch_init_4
#pragma omp for schedule(dynamic)
    for (int I = 0; I < 8; ++I)
      Values[I] = I;
    // CHECK-DAG: {{Undefined reference to '|undefined symbol: }}__kmpc_omp_task_alloc
#pragma omp task
    ++Values[0];
    // CHECK-DAG: {{Undefined reference to '|undefined symbol: }}omp_set_schedule
    omp_set_schedule(omp_sched_static, 1);
  }
}
