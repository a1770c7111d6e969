// A kernel gets no shared memory for the tasks and doacross loops of another one in its image.
// REQUIRES: lazy, amd
// RUN: %compile -O2 --general-runtime -shared -fPIC %s -o %t.so
// RUN: llvm-offload-binary %t.so --image=file=%t.image,arch=%arch
// RUN: llvm-readelf --notes %t.image | grep -e group_segment_fixed_size -e '\.symbol' | FileCheck %s

// CHECK: .group_segment_fixed_size: {{[0-9]?[0-9]?[0-9]$|1[0-9][0-9][0-9]$}}
// CHECK-NEXT: _simple_
void simple(double *A, int Count) {
#pragma omp target teams distribute parallel for is_device_ptr(A)
  for (int I = 0; I < Count; ++I)
    A[I] *= 3;
}

// CHECK: .group_segment_fixed_size: {{1[0-9][0-9][0-9][0-9]$}}
// CHECK-NEXT: _elaborate_
void elaborate(double *A, int Count) {
#pragma omp target parallel for ordered(1) is_device_ptr(A)
  for (int I = 1; I < Count; ++I) {
#pragma omp ordered depend(sink : I - 1)
#pragma omp task
    A[I] += A[I - 1];
#pragma omp ordered depend(source)
  }
}
