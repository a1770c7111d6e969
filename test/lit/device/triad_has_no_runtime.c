// The device runtime vanishes from a simple SPMD kernel: no call, barrier, shared memory or stack.
// REQUIRES: once, cuda
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %ferry-cc --offload-arch=sm_90 -O3 -shared -fPIC -Wl,--save-temps %s -o triad.so
// RUN: FileCheck %s < triad.so.nvptx64.sm_90.s \
// RUN:   --implicit-check-not='{{call|\.func|bar\.|barrier|\.shared|\.local}}'
// CHECK: .entry __omp_offloading_{{.*}}_triad_
// CHECK: fma.rn.f64

void triad(double *A, const double *B, const double *C, int Count) {
#pragma omp target teams distribute parallel for is_device_ptr(A, B, C)
  for (int I = 0; I < Count; ++I)
    A[I] = B[I] + 3 * C[I];
}
