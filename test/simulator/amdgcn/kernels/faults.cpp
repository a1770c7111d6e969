// Kernels that go wrong on AMD's GPUs, or do with the wrong arguments.
#include "test/simulator/kernels/portable_faults.h"

extern __gpu_local int Dynamic[];

KERNEL indexDynamic(int Index) { opaque((int *)Dynamic)[Index] = 1; }

KERNEL followAsPrivate(int *Result, int **Mailbox) {
  int Local = 2;
  *Result = *opaque(&Local) + *(volatile __gpu_private int *)*Mailbox;
}

KERNEL trap() { __builtin_trap(); }

KERNEL unknownIntrinsic(int *Result, int Reached) {
  *Result = Reached ? static_cast<int>(__builtin_amdgcn_s_getreg(1)) : 9;
}

KERNEL unknownAssembly() { asm volatile("s_icache_inv"); }
