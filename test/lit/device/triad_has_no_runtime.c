// The device runtime vanishes from a simple SPMD kernel: no call, barrier, shared memory or stack,
// and at most four more registers than the same kernel in the style of CUDA or HIP.
// REQUIRES: lazy
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %compile -O3 -shared -fPIC -Wl,--save-temps %s -o triad.so

// RUN: %if nvidia %{ FileCheck %s < triad.so.nvptx64.%arch.s \
// RUN:   --implicit-check-not='{{call|\.func|bar\.|barrier|\.shared|\.local}}' %}
// CHECK: .entry __omp_offloading_{{.*}}_triad_
// CHECK: fma.rn.f64

// RUN: %if amd %{ llvm-offload-binary triad.so --image=file=image,arch=%arch && \
// RUN:   llvm-objdump -d image | FileCheck %s --check-prefix=AMD \
// RUN:   --implicit-check-not='{{s_swappc|s_barrier|ds_|scratch_|buffer_(load|store)}}' %}
// AMD: <__omp_offloading_{{.*}}_triad_
// AMD: v_fma{{c?}}_f64

// RUN: %clang -O3 --target=%triple -nogpulib -nostdlib -nostdlibinc %S/Inputs/plain_triad.c -o plain \
// RUN:   %if amd %{-mcpu=%arch%} %else %{-march=%arch --cuda-path=%cuda -Wno-unknown-cuda-version -S%}
// RUN: %python %support/compare_registers.py 4 \
// RUN:   %if amd %{image plain%} %else %{triad.so.nvptx64.%arch.s plain %cuda/bin/ptxas %arch%}

void triad(double *A, const double *B, const double *C, int Count) {
#pragma omp target teams distribute parallel for is_device_ptr(A, B, C)
  for (int I = 0; I < Count; ++I)
    A[I] = B[I] + 3 * C[I];
}
