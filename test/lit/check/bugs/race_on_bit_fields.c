// Adjacent bit-fields are one location; adjacent bytes are not.
// RUN: %twins
#include "../Inputs/twin.h"

int main(void) {
  struct {
    unsigned char Low : 4, BUG(High : 4, : 0);
#ifdef MENDED
    unsigned char High : 4;
#endif
  } Flags = {0};
#pragma omp target parallel num_threads(2) map(Flags)
  omp_get_thread_num() ? (Flags.Low = 1) : (Flags.High = 1);
}

// CHECK: error: kernel '{{.*}}' on device 0, team {{[0-9]+}}, thread {{[0-9]+}}, at {{[^ ]*}}.c:13:
// CHECK-SAME: data race: this {{.*}} of byte 0 of 'Flags' (1 bytes, mapped at {{[^ ]*}}.c:12)
