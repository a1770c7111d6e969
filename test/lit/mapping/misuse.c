// A map that cannot be honoured ends the program, and names the item, the line and the remedy.
// UNSUPPORTED: clang-19 && nvidia
// RUN: %compile -g %s -o %t
// RUN: not --crash %run %t overlap 2>&1 | FileCheck %s --check-prefix=OVERLAP
// RUN: not --crash %run %t present 2>&1 | FileCheck %s --check-prefix=PRESENT
// RUN: not --crash %run %t null 2>&1 | FileCheck %s --check-prefix=NULL
// RUN: not --crash %run %t negative 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// RUN: not --crash %run %t device 2>&1 | FileCheck %s --check-prefix=DEVICE
// RUN: not --crash %run %t free 2>&1 | FileCheck %s --check-prefix=FREE
// RUN: not --crash %run %t host-free 2>&1 | FileCheck %s --check-prefix=HOST-FREE
// RUN: %run %t update 2>&1 | FileCheck %s --check-prefix=UPDATE
#include <omp.h>
#include <string.h>

int main(int Count, char **Words) {
  int Data[16] = {0}, *Nothing = NULL;
  const char *Case = Words[1];
#pragma omp target enter data map(to : Data[0 : 8])
  if (!strcmp(Case, "overlap")) {
    // OVERLAP: error: {{.*}}misuse.c:[[@LINE+1]]: {{.*}}'Data[4:8]' (32 bytes at {{.*}}) lies only partly in the 32 bytes {{.*}}map the whole first
#pragma omp target enter data map(to : Data[4 : 8])
  } else if (!strcmp(Case, "present")) {
    // PRESENT: error: {{.*}}misuse.c:[[@LINE+1]]: target region on device 0 {{.*}}'Data[8:8]' {{.*}} is not mapped
#pragma omp target map(present, alloc : Data[8 : 8])
    Data[8] = 1;
  } else if (!strcmp(Case, "null")) {
    // NULL: error: {{.*}}misuse.c:[[@LINE+1]]: {{.*}}'Nothing[0:4]' {{.*}} null pointer
#pragma omp target enter data map(to : Nothing[0 : 4])
  } else if (!strcmp(Case, "negative")) {
    // NEGATIVE: error: {{.*}}misuse.c:[[@LINE+1]]: {{.*}}(-8 bytes at {{.*}}) has an impossible size
#pragma omp target enter data map(to : Data[8 : -Count])
  } else if (!strcmp(Case, "device")) {
    // DEVICE: error: {{.*}}misuse.c:[[@LINE+1]]: there is no device 99
#pragma omp target enter data map(to : Data[8 : 8]) device(99)
  } else if (!strcmp(Case, "free")) {
    // FREE: error: {{.*}}misuse.c:[[@LINE+3]]: omp_target_free on device 0 {{.*}} allocated at {{.*}}misuse.c:[[@LINE+1]] and freed already at {{.*}}misuse.c:[[@LINE+2]]
    void *Memory = omp_target_alloc(8, 0);
    omp_target_free(Memory, 0);
    omp_target_free(Memory, 0);
  } else if (!strcmp(Case, "host-free")) {
    // HOST-FREE: error: {{.*}}misuse.c:[[@LINE+3]]: omp_target_free {{.*}} freed already
    void *Memory = omp_target_alloc(8, omp_get_initial_device());
    omp_target_free(Memory, omp_get_initial_device());
    omp_target_free(Memory, omp_get_initial_device());
  } else {
    // UPDATE: warning: ignoring an item {{.*}}'Data[4:8]' {{.*}} lies only partly
#pragma omp target update from(Data[4 : 8])
  }
}
