// Each nest gets its shape, and a kernel that is not lowered says why.
// REQUIRES: lazy
// RUN: %compile -O2 -fPIC -c -Rpass-missed=ferry %s -o %t.o
// RUN: %compile -O2 -shared %t.o -o %t.so 2>&1 | FileCheck %s --check-prefix=WHY --implicit-check-not=remark
// RUN: %ferry info %t.so | grep -o -e '(in [a-zA-Z]*' -e '^ *[a-zA-Z]*,' | paste - - | FileCheck %s
// The link's option is enough, and without either there is no remark.
// RUN: %compile -O2 -fPIC -c %s -o %t.o
// RUN: %compile -O2 -shared -Rpass-missed=ferry %t.o -o %t.so 2>&1 | grep 'general runtime: it has a doacross loop'
// RUN: %compile -O2 -shared %t.o -o %t.so 2>&1 | count 0
// RUN: %compile -O0 -fPIC -shared -Rpass-missed=ferry %s -o %t.so 2>&1 | grep 'shapes.c:.*compiled without optimization'
#include <omp.h>

// CHECK-DAG: (in combined{{[[:space:]]+}}flat
void combined(double *A, int N) {
#pragma omp target teams distribute parallel for collapse(2) is_device_ptr(A)
  for (int J = 0; J < N; ++J)
    for (int I = 0; I < N; ++I)
      A[J * N + I] += 1;
}

// CHECK-DAG: (in rows{{[[:space:]]+}}hierarchical
void rows(double *A, int N) {
#pragma omp target teams loop is_device_ptr(A)
  for (int J = 0; J < N; ++J)
#pragma omp loop
    for (int I = 0; I < N; ++I)
      A[J * N + I] += 1;
}

// Here it is the outer loop whose neighbouring iterations touch neighbouring memory.
// CHECK-DAG: (in columns{{[[:space:]]+}}flat
void columns(double *A, int N) {
#pragma omp target teams loop is_device_ptr(A)
  for (int I = 0; I < N; ++I)
#pragma omp loop
    for (int J = 0; J < N; ++J)
      A[J * N + I] += 1;
}

// CHECK-DAG: (in alone{{[[:space:]]+}}serial
void alone(double *A) {
#pragma omp target is_device_ptr(A)
  A[0] += 1;
}

// CHECK-DAG: (in shifted{{[[:space:]]+}}serial
void shifted(double *A, int N) {
#pragma omp target simd is_device_ptr(A)
  for (int I = 0; I < N; ++I)
    if (A[I + N] > 0)
      // WHY-DAG: shapes.c:[[@LINE+1]]:{{.*}} remark: the loop runs on one lane of each team: another iteration may use what this stores
      A[I] = A[I + N];
}

// CHECK-DAG: (in resized{{[[:space:]]+}}generic
void resized(double *A, int N) {
#pragma omp target is_device_ptr(A)
  {
    // WHY-DAG: shapes.c:[[@LINE+1]]:5: remark: the kernel stays on the general runtime: the call of 'omp_set_num_threads'
    omp_set_num_threads(N);
#pragma omp parallel
    A[omp_get_thread_num()] = 1;
  }
}

// CHECK-DAG: (in chained{{[[:space:]]+}}SPMD
void chained(double *A, int N) {
  // WHY-DAG: shapes.c:[[@LINE+1]]:{{.*}} remark: the kernel stays on the general runtime: it has a doacross loop
#pragma omp target parallel for ordered(1) is_device_ptr(A)
  for (int I = 1; I < N; ++I) {
#pragma omp ordered depend(sink : I - 1)
    A[I] += A[I - 1];
#pragma omp ordered depend(source)
  }
}
