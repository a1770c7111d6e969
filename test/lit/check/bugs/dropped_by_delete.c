// A result that is deleted gives a warning; scratch space that a kernel has read gives none.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int Scratch[N], Result[N];
#pragma omp target enter data map(alloc : Scratch, Result)
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I) {
    Scratch[I] = I;
    Result[I] = Scratch[I] + 1;
  }
#pragma omp target exit data map(delete : Scratch) map(BUG(delete, from) : Result)
}

// CHECK: warning: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:11:
// CHECK-SAME: from byte 0 of 'Result' (512 bytes, mapped at {{[^ ]*}}.c:7
// CHECK-SAME: are dropped at {{[^ ]*}}.c:13
