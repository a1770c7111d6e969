// An object whose kernels LLVM's OpenMP optimizer has rewritten must be compiled again, and says
// so.
// REQUIRES: lazy, amd
// RUN: %clang -O2 -fPIC -fopenmp --offload-arch=%arch -nogpulib -foffload-lto -c %s -o %t.o
// RUN: not %compile -O2 -shared %t.o -o %t.so 2>&1 | FileCheck %s
// CHECK: the kernel '{{.*}}fill{{.*}}' was compiled by an older Ferry, or without its plugins; compile its file again
void fill(int *A) {
#pragma omp target is_device_ptr(A)
  {
    A[0] = 1;
#pragma omp parallel for
    for (int I = 1; I < 100; ++I)
      A[I] = I;
  }
}
