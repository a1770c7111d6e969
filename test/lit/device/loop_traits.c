// A loop that is dealt to teams tells the link what its directive said, once and before its start.
// REQUIRES: gpu, lazy
// RUN: %compile -fopenmp-version=52 -O2 --offload-device-only -S -emit-llvm \
// RUN:   -Xclang -disable-llvm-passes %s -o - \
// RUN:   | FileCheck %s --implicit-check-not='call void @__ferry_loop_traits'
#define LOOP                                                                                       \
  for (int I = 0; I < N; ++I)                                                                      \
  A[I] = I

// CHECK-LABEL: define {{.*}}_plain_l
// CHECK: call void @__kmpc_distribute_static_init
void plain(int *A, int N) {
#pragma omp target teams distribute parallel for
  LOOP;
}

// CHECK-LABEL: define {{.*}}_scheduled_l{{[0-9]+}}_omp_outlined(
// CHECK: call void @__ferry_loop_traits(i64 noundef 1)
// CHECK-NOT: define
// CHECK: call void @__kmpc_distribute_static_init
void scheduled(int *A, int N) {
#pragma omp target teams distribute parallel for dist_schedule(static, 4)
  LOOP;
}

// CHECK-LABEL: define {{.*}}_combined_l
// CHECK: call void @__ferry_loop_traits(i64 noundef 2)
// CHECK-NOT: __kmpc_parallel_60
// CHECK: !llvm.access.group
// CHECK-NOT: __kmpc_parallel_60
void combined(int *A, int N) {
#pragma omp target teams loop
  for (int Row = 0; Row < 4; ++Row)
#pragma omp loop
    LOOP;
}

// CHECK-LABEL: define {{.*}}_nested_l
// CHECK: call void @__ferry_loop_traits(i64 noundef 2)
void nested(int *A, int N) {
#pragma omp target
  {
#pragma omp teams
#pragma omp loop
    LOOP;
  }
}

// CHECK-LABEL: define {{.*}}_two_l
void two(int *A, int N) {
#pragma omp target teams
  {
#pragma omp loop
    LOOP;
#pragma omp loop
    LOOP;
  }
}

// CHECK-LABEL: define {{.*}}_lanes_l
// CHECK-COUNT-3: call void @__ferry_loop_traits(i64 noundef 28)
// CHECK: call void @__ferry_loop_traits(i64 noundef 12)
// CHECK: call void @__ferry_loop_traits(i64 noundef 8)
// CHECK: call void @__ferry_loop_traits(i64 noundef 8)
// CHECK: call void @__ferry_loop_traits(i64 noundef 8)
// CHECK: llvm.loop.parallel_accesses
void lanes(int *A, int N) {
#pragma omp target teams distribute simd if (target : N > 1)
  LOOP;
#pragma omp target
#pragma omp teams thread_limit(64)
#pragma omp distribute simd
  LOOP;
#pragma omp target teams distribute simd safelen(4)
  LOOP;
#pragma omp target teams distribute simd num_teams(2)
  LOOP;
#pragma omp target teams distribute simd safelen(4) num_teams(2)
  LOOP;
#pragma omp target teams distribute simd if (N > 1)
  LOOP;
#pragma omp target teams distribute simd
  for (int I = 1; I < N; ++I) {
#pragma omp ordered simd
    A[I] = A[I - 1];
  }
}
