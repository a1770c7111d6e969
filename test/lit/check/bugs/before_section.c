// A read before a section is reported, though alignment pads its storage there.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  int *A = malloc(N * sizeof(int)), B[N];
  fill(A);
#pragma omp target teams distribute parallel for map(to : A[1 : N - 1]) map(from : B)
  for (int I = BUG(1, 2); I < N; ++I)
    B[I] = A[I - 1];
  free(A);
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:10:
// CHECK-SAME: illegal read of 4 bytes: {{.*}} is 4 bytes before 'A[1:N - 1]'
// CHECK-SAME: (508 bytes, mapped at {{[^ ]*}}.c:8)
