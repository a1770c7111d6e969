// A mapping that is left at exit gives a warning.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  static int A[N];
#pragma omp target enter data map(to : A)
#pragma omp target enter data map(to : A)
#pragma omp target exit data map(BUG(release, delete) : A)
}

// CHECK: warning: leak: 'A' (512 bytes, mapped at {{[^ ]*}}.c:7) is still mapped at exit
