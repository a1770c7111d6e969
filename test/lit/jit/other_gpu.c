// A binary with machine code for another GPU is compiled from its IR where that is sound, and gets
// the reason where it is not.
// REQUIRES: once, cuda, hsa
// RUN: %ferry-cc -O2 --offload-arch=sm_90,gfx90a,host %S/Inputs/sum.c -o %t
// RUN: %ferry run --simulate sm_80 -- %t 2>&1 | FileCheck %s --implicit-check-not=ferry:
// RUN: %ferry run --simulate sm_100 -- %t 2>&1 | FileCheck %s --implicit-check-not=ferry:
// RUN: %ferry run --simulate gfx942 -- %t 2>&1 | FileCheck %s --implicit-check-not=ferry:
// CHECK: the offset is 7
// RUN: env FERRY_LOG=on %ferry run --simulate sm_90 -- %t 2>&1 | FileCheck %s --implicit-check-not=' IR: '

// DEFINE: %{fails} = env FERRY_HOST_DEVICES=0 not --crash %ferry run --simulate
// RUN: %{fails} gfx1100 -- %t 2>&1 | FileCheck %s --check-prefix=WAVES
// WAVES: needs gfx1100; rebuild it with --offload-arch=gfx1100 (its IR is for wavefronts of another width)
// RUN: env FERRY_JIT=off %{fails} sm_80 -- %t 2>&1 | FileCheck %s --check-prefix=OFF
// OFF: --offload-arch=sm_80 (FERRY_JIT=off keeps its IR from being compiled)

// RUN: %ferry-cc -O2 --offload-arch=sm_90,gfx90a %s -o %t.special
// RUN: %{fails} sm_75 -- %t.special 2>&1 | FileCheck %s --check-prefix=NEWER
// NEWER: error: {{.*}}rebuild it with --offload-arch=sm_75 (its sm_90 IR does not compile for that: {{.*}}redux
// RUN: %{fails} gfx942 -- %t.special 2>&1 | FileCheck %s --check-prefix=SPECIAL
// SPECIAL: error: {{.*}}--offload-arch=gfx942 (its gfx90a IR does not compile for that: it uses llvm.amdgcn.s.getreg

// What the machine lacks is named, and a failure leaves nothing in the cache.
// RUN: rm -rf %t.cache && export FERRY_CACHE_DIR=%t.cache
// RUN: env FERRY_SIM_PROFILE=no-jit %{fails} sm_80 -- %t 2>&1 | grep "compiling sm_90 IR for sm_80: .*install the driver's libnvidia-ptxjitcompiler"
// RUN: env FERRY_SIM_PROFILE=jit-disabled %{fails} sm_80 -- %t 2>&1 | grep 'unset CUDA_DISABLE_PTX_JIT'
// RUN: env FERRY_LLD=%t.missing %{fails} gfx942 -- %t 2>&1 | grep "missing' cannot be run; install lld 22, or set FERRY_LLD"
// RUN: env FERRY_LLD=/bin/false %{fails} gfx942 -- %t 2>&1 | grep 'running /bin/false: it gave no output, and status 1'
// RUN: rm -rf %t.lib && mkdir %t.lib && cp %ferry-lib/libomptarget.so.22.1 %t.lib
// RUN: env LD_LIBRARY_PATH=%t.lib:%simulator-lib FERRY_SIMULATE=sm_80 not --crash %t 2>&1 | grep "Ferry's JIT cannot be loaded"
// RUN: ls -A %t.cache | count 0

// With --jit too, a missing function shows at the link.
// RUN: not %ferry-cc -O2 --jit --offload-arch=sm_90 -DUNDEFINED %s -o %t.undefined 2>&1 | FileCheck %s --check-prefix=UNDEFINED
// RUN: not %ferry-cc -O2 --jit --offload-arch=gfx90a -DUNDEFINED %s -o %t.undefined 2>&1 | FileCheck %s --check-prefix=UNDEFINED
// UNDEFINED: other_gpu.c:{{[0-9:]+}} error: GPU code calls 'nowhere'

#pragma omp begin declare target
int nowhere(void);
static int special(int Value) {
#if defined(UNDEFINED) && (defined(__NVPTX__) || defined(__AMDGCN__))
  return Value + nowhere();
#elif defined(__NVPTX__)
  return __nvvm_redux_sync_add(Value, 1);
#elif defined(__AMDGCN__)
  return Value + (int)__builtin_amdgcn_s_getreg(0);
#else
  return Value;
#endif
}
#pragma omp end declare target

int main(int Count, char **Words) {
  (void)Words;
#pragma omp target map(Count)
  Count = special(Count);
  return Count;
}
