// A device pointer that the C library follows is reported at the program's call.
// RUN: %twins
#include "../Inputs/twin.h"
#include <string.h>

int main(void) {
  char Text[] = "ferry", *P = omp_target_alloc(sizeof Text, 0);
  const size_t Length = strlen(BUG(P, Text));
  omp_target_free(P, 0);
  return Length != 5;
}

// CHECK: error: {{.*}}the host touched device memory at
// CHECK-SAME: (6 bytes, allocated at {{[^ ]*}}.c:7), at {{[^ ]*}}.c:8
