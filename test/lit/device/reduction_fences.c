// A team's record is published by a fence before its count, and read after another. Clang 22 drops
// the ordering of NVIDIA's atomics and the simulator does not reorder memory, so read the PTX.
// REQUIRES: once, cuda
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %ferry-cc --offload-arch=sm_90 -O2 -shared -fPIC -Wl,--save-temps %s -o sum.so
// RUN: FileCheck %s < sum.so.nvptx64.sm_90.s

double sum(const double *Values, int Count) {
  double Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum) map(to : Values[ : Count])
  for (int I = 0; I < Count; ++I)
    Sum += Values[I];
  return Sum;
}

// CHECK-LABEL: .entry
// The count of deposited teams is the first word of the launch's state.
// CHECK: membar.gl;
// CHECK-NEXT: atom{{.*}}.inc.u32 %r{{[0-9]+}}, [[DEPOSITED:\[%rd[0-9]+\]]],
// CHECK-NOT: {{ld\.|st\.|bar\.}}
// CHECK: fence.acquire
// CHECK: bar.warp.sync

// A team that shares a record waits for its turn, and reads the record only after a fence.
// CHECK: nanosleep
// CHECK: ld.relaxed{{.*}} [[DEPOSITED]];
// CHECK-NOT: {{ld\.|st\.}}
// CHECK: fence.acquire
