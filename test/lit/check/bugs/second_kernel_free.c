// A kernel's second free of a block is reported.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
#pragma omp target
  {
    int *First = malloc(sizeof(int)), *Second = malloc(sizeof(int));
    free(First);
    free(BUG(First, Second));
    (void)Second;
  }
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:10:
// CHECK-SAME: second free: {{.*}} allocated at {{[^ ]*}}.c:8 and freed at {{[^ ]*}}.c:9
