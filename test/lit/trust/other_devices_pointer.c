// A pointer that is used on the wrong device is reported, with the line that allocated it.
// REQUIRES: two-devices, !eager, !check
// RUN: %compile -g %s -o %t
// RUN: not --crash %run %t free 2>&1 | FileCheck %s --check-prefix=FREE
// RUN: not %run %t copy 2>&1 | FileCheck %s --check-prefix=COPY
// RUN: %if gpu %{ not --crash %run %t region 2>&1 | FileCheck %s --check-prefix=REGION %}
#include <omp.h>

int main(int Count, char **Words) {
  int *Theirs = omp_target_alloc(64, 1);
  if (*Words[1] == 'f') {
    // FREE: error: {{.*}}.c:[[@LINE+1]]: omp_target_free on device 0 {{.*}} allocated on device 1 at {{.*}}.c:[[@LINE-2]]; free it on that device
    omp_target_free(Theirs, 0);
  } else if (*Words[1] == 'c') {
    // COPY: omp_target_memcpy failed: {{.*}}.c:[[@LINE+1]]: {{.*}} is given for device 0, but was allocated on device 1 at {{.*}}.c:[[@LINE-5]]
    Count = omp_target_memcpy(Theirs + 1, &Count, 4, 0, 0, 0, omp_get_initial_device());
    return Count != 0;
  } else {
    // REGION: ferry: error: {{.*}}.c:[[@LINE+1]]: {{.*}} 'Theirs' was allocated on device 1 at {{.*}}.c:[[@LINE-9]]
#pragma omp target is_device_ptr(Theirs) device(0)
    *Theirs = 1;
  }
}
