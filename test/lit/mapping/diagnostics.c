// Each bit of LIBOMPTARGET_INFO prints its own lines and no others, the program can choose them
// too, and a setting that Ferry cannot honour says so.
// REQUIRES: two-devices
// UNSUPPORTED: eager
// RUN: %compile -g -O1 %s -o %t
// DEFINE: %{only} = 2>&1 | grep -v 'ferry: device . is ' | FileCheck %s --implicit-check-not=ferry:
// RUN: env LIBOMPTARGET_INFO=1 %run %t %{only} --check-prefix=ITEMS
// ITEMS: ferry: {{.*}} item 'Data', 16 bytes, host {{.*}}: to{{$}}
// ITEMS: ferry: {{.*}} item 'Data', 16 bytes, host {{.*}}: always from
// ITEMS: ferry: {{.*}} item 'Stray', 0 bytes, host {{.*}}: implicit
// RUN: env LIBOMPTARGET_INFO=0x42 %run %t %{only} --check-prefix=SEARCH
// SEARCH: ferry: {{.*}}diagnostics.c:{{[0-9]+}}: present 'Data', 16 bytes
// SEARCH: ferry: {{.*}} absent 'Stray'
// RUN: env LIBOMPTARGET_INFO=12 %run %t %{only} --check-prefix=TABLE
// TABLE: ferry: {{.*}} map 'Data'
// TABLE: ferry: mappings of device 0 {{.*}}: 2
// TABLE-DAG: 'Data', 16 bytes, {{.*}} references 2, holds 0
// TABLE-DAG: 'Global', 4 bytes, {{.*}} references infinite
// RUN: env LIBOMPTARGET_INFO=48 LIBOMPTARGET_SHARED_MEMORY_SIZE=1K %run %t %{only} --check-prefixes=WORK%if gpu %{,SHARED%}
// WORK: ferry: {{.*}} copy in 'Data'
// WORK: ferry: {{.*}} launch kernel
// SHARED-SAME: shared=1024
// WORK: ferry: {{.*}} copy out 'Data'

// RUN: env LIBOMPTARGET_INFO=all LIBOMPTARGET_PROFILE=t.json LIBOMPTARGET_RECORD=0 %run %t %{only} --check-prefix=IGNORED
// IGNORED: ferry: warning: ignoring LIBOMPTARGET_INFO='all': expected a mask
// IGNORED: ferry: warning: ignoring LIBOMPTARGET_PROFILE: Ferry writes no profile

// RUN: env OMP_TARGET_OFFLOAD=default LIBOMPTARGET_INFO=-1 %run %t ask 2>%t.err | FileCheck %s --check-prefix=DEVICE
// RUN: cat %t.err %{only} --check-prefix=ASKED
// DEVICE: device 0 (
// DEVICE: compute units: {{[1-9]}}
// ASKED: ferry: {{.*}} launch kernel
// ASKED: ferry: mappings of device 0
// ASKED: 'Data', 16 bytes, {{.*}} references 1
// ASKED: ferry: mappings of device 1 {{.*}}: 1
// ASKED-NEXT: 'Global', 4 bytes, {{.*}} device not loaded
// ASKED: ferry: warning: __tgt_print_device_info failed: there is no device 99
#include "../Inputs/expect.h"

void __tgt_set_info_flag(unsigned);
int __tgt_print_device_info(long);

int Global;
#pragma omp declare target(Global)

int main(int Count, char **Words) {
  int Data[4] = {0};
  char **Stray = Words;
  if (Count > 1)
    __tgt_set_info_flag(0x10);
#pragma omp target enter data map(to : Data)
#pragma omp target map(always, from : Data)
  {
    Data[0] = Global;
    Data[1] = Stray != NULL;
  }
  if (Count > 1) {
    ompx_dump_mapping_tables();
    EXPECT(__tgt_print_device_info(0) && !__tgt_print_device_info(99), "what was printed");
  }
}
