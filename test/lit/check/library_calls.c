// The checker sees cuBLAS's accesses: a missing wait before a region or a copy, and an overrun.
// REQUIRES: nvidia, cublas
// RUN: %compile -O1 -g %cuda-flags %s -lcublas -lcudart -o %t
// RUN: %check --strict %t none 2>&1 | count 0
// RUN: not %check %t region 2>&1 | FileCheck %s --check-prefix=REGION
// RUN: not %check %t copy 2>&1 | FileCheck %s --check-prefix=COPY
// RUN: not %check %t overrun 2>&1 | FileCheck %s --check-prefix=PAST
#include <cublas_v2.h>
#include <string.h>

int main(int Count, char **Words) {
  const char *Bug = Words[Count - 1];
  double X[100] = {1}, *P = X;
  const double Two = 2;
  cublasHandle_t Handle;
  cublasCreate(&Handle);
#pragma omp target data map(X)
  {
#pragma omp target data use_device_ptr(P)
    // PAST: cublasDscal on device 0, {{.*}}library_calls.c:[[@LINE+1]]: illegal read {{.*}} 'X'
    cublasDscal(Handle, strcmp(Bug, "overrun") == 0 ? 101 : 100, &Two, P, 1);
    // COPY: data race: the copy at {{.*}}library_calls.c:[[@LINE+4]] reads byte 0 of 'X'
    // COPY-SAME: which cublasDscal at {{.*}}library_calls.c:[[@LINE-2]] writes
    // COPY-SAME: call cudaStreamSynchronize
    if (strcmp(Bug, "copy") == 0) {
#pragma omp target update from(X)
    }
    if (strcmp(Bug, "region") != 0)
      cudaDeviceSynchronize();
#pragma omp target
    // REGION: data race
    // REGION-DAG: call of cublasDscal at {{.*}}library_calls.c:21
    // REGION-DAG: target region in main at {{.*}}library_calls.c:[[@LINE+1]]
    X[0] += 1;
    cudaDeviceSynchronize();
  }
  cublasDestroy(Handle);
  return X[0] != 3;
}
