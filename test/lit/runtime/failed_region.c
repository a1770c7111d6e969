// A failed region names its kernel, its line and the driver's error.
// REQUIRES: gpu
// The checker stops at the fault before the driver can.
// UNSUPPORTED: check
// RUN: %compile -g %s -o %t.debug && %compile %s -o %t
// RUN: not --crash %run %t.debug fault 2>&1 | FileCheck %s --check-prefixes=FAULT,LINE -DARCH=%arch
// RUN: not --crash %run %t fault 2>&1 | FileCheck %s --check-prefix=FAULT -DARCH=%arch
// RUN: not --crash %run %t nowait 2>&1 | FileCheck %s --check-prefix=NOWAIT
// RUN: not --crash %run %t captures 2>&1 | FileCheck %s --check-prefix=CAPTURES
#include <stdint.h>
#include <string.h>

int main(int Count, char **Words) {
  int *Wild = (int *)(uintptr_t)(Count * 64);
  if (!strcmp(Words[1], "fault")) {
    // LINE: ferry: error: {{.*}}failed_region.c:[[@LINE+2]]:
    // FAULT: target region on device 0 ({{.*}}, [[ARCH]]): kernel __omp_offloading_{{.*}} (in main, line [[@LINE+1]]): {{cu.*: CUDA_ERROR_ILLEGAL_ADDRESS|memory fault at address .*a kernel faulted: __omp_offloading_.*_main_l}}
#pragma omp target is_device_ptr(Wild)
    *Wild = 1;
  } else if (!strcmp(Words[1], "nowait")) {
    // NOWAIT: ferry: error: target region {{.*}} (in main, line [[@LINE+1]]): {{cu.*: CUDA_ERROR_ILLEGAL_ADDRESS|memory fault at address}}
#pragma omp target is_device_ptr(Wild) nowait
    *Wild = 1;
#pragma omp taskwait
  } else {
    // CAPTURES: ferry: error: {{.*}} (in main, line [[@LINE+1]]): the host passes 1 variables, but the kernel takes 2
#pragma omp target map(tofrom : Count) is_device_ptr(Wild)
    {
      ++Count;
#if defined(__NVPTX__) || defined(__AMDGCN__)
      *Wild = 1;
#endif
    }
  }
}
