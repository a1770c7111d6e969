// Under -g a kernel only calls the function with its body, which has the prologue. It must not get
// a second one, as a bare kernel would.
// REQUIRES: once, cuda
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %ferry-cc --offload-arch=sm_90 -O0 -g -shared -fPIC -Wl,--save-temps %s -o count.so
// RUN: FileCheck %s --implicit-check-not=__ferry_plain_deinit < count.so.nvptx64.sm_90.s
// CHECK: .entry __omp_offloading_{{.*}}_count_
#include <omp.h>

void count(int *Threads) {
#pragma omp target parallel is_device_ptr(Threads)
  Threads[omp_get_thread_num()] = omp_get_num_threads();
}
