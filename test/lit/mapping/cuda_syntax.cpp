// Under -foffload-via-llvm, <<<...>>> launches a kernel with its own grid, dynamic shared memory
// and parameters of any size.
// REQUIRES: simulated
// UNSUPPORTED: eager, clang-19
// RUN: %compile-cxx -O1 -foffload-via-llvm -x %if amd %{ hip %} %else %{ cuda %} %s -o %t
// RUN: %run %t 2>&1 | FileCheck %s
// RUN: not --crash %run %t stream 2>&1 | FileCheck %s --check-prefix=STREAM
// RUN: env OMP_TARGET_OFFLOAD=disabled not --crash %run %t 2>&1 | FileCheck %s --check-prefix=HOST
// STREAM: error: a <<<...>>> launch names a stream
// HOST: error: a <<<...>>> launch has no host version
#if defined(__CUDA__) || defined(__HIP__)
extern "C" {
void *llvm_omp_target_alloc_shared(size_t, int);
int printf(const char *, ...);
}

#if defined(__AMDGCN__)
#define BLOCK_Y __builtin_amdgcn_workgroup_id_y()
#elif defined(__NVPTX__)
#define BLOCK_Y __nvvm_read_ptx_sreg_ctaid_y()
#else
#define BLOCK_Y 0
#endif

struct Triple {
  int A, B, C;
};

extern __shared__ int Dynamic[];

__global__ void sum(char Tiny, int *Out, Triple Struct, double Real, short Last) {
  volatile int *Slot = &Dynamic[63];
  *Slot = Tiny + Struct.C + static_cast<int>(Real) + Last;
  Out[BLOCK_Y] = *Slot + BLOCK_Y;
}

static short launchInArgument(int *Out) {
  sum<<<1, 1, 256>>>(1, Out, {}, 0, 2);
  return static_cast<short>(*Out * 1000);
}

int main(int Count, char **) {
  auto *Out = static_cast<int *>(llvm_omp_target_alloc_shared(3 * sizeof(int), 0));
  dim3 Blocks(1);
  Blocks.y = 3;
  void *Stream = Count > 1 ? Out : nullptr;
  sum<<<Blocks, 1, 256, Stream>>>(1, Out, {0, 0, 20}, 300, launchInArgument(Out));
  // CHECK: warning: llvmLaunchKernel failed: the grid has 0 blocks
  sum<<<0, 1, 256>>>(0, Out, {}, 0, 0);
  // CHECK-NEXT: 3321 3322 3323
  printf("%d %d %d\n", Out[0], Out[1], Out[2]);
}
#endif
