// Correct kernels that show AMD's arguments, address spaces and arithmetic.
#include "test/simulator/kernels/portable_execution.h"

#include <stddef.h>

struct Record {
  uint8_t Letter;
  long Numbers[3];
};

KERNEL arguments(uint8_t Index, Record Passed, short Small, long *Result) {
  Result[0] = Passed.Letter;
  Result[1] = Passed.Numbers[Index];
  Result[2] = Small;
  Result[3] = *static_cast<const __gpu_constant uint8_t *>(__builtin_amdgcn_kernarg_segment_ptr());
  Result[4] = __builtin_amdgcn_grid_size_x();
  Result[5] = __builtin_amdgcn_workgroup_size_x();
}

KERNEL partialGroups(int *Visits, int Width, int Height) {
  __gpu_sync_threads();
  atomicAdd(
      &Visits[(__gpu_block_id(1) * Height + __gpu_thread_id(1)) * 100 + block() * Width + thread()],
      1 + static_cast<int>(__gpu_lane_id()));
}

// Kernels that reach different sets of these make the linker build tables of their addresses.
SHARED int ForMost[10], ForSome[3], ForOne;

[[gnu::noinline]] static int *most() { return (int *)ForMost; }
[[gnu::noinline]] static int *some() { return (int *)ForSome; }
[[gnu::noinline]] static int *dynamic() { return (int *)Dynamic; }

static int sumAfterFilling(int *A, int *B, int *C) {
  *opaque(A) = 1;
  *opaque(B) = 20;
  *opaque(C) = 300;
  return *opaque(A) + *opaque(B) + *opaque(C);
}

KERNEL ldsFirst(int *Sum) { *Sum = sumAfterFilling(most() + 9, some() + 2, dynamic()); }
KERNEL ldsSecond(int *Sum) { *Sum = sumAfterFilling(most(), (int *)&ForOne, dynamic()); }
KERNEL ldsThird(int *Sum) { *Sum = sumAfterFilling(some(), some() + 2, (int *)Dynamic); }

template <typename T> static T kept(T Value) {
  volatile T Kept = Value;
  return Kept;
}

struct Narrow {
  __gpu_local int *Shared;
  __gpu_private int *Private;
  int After;
};
__attribute__((used)) Narrow Nulls{nullptr, nullptr, 77};

KERNEL addressSpaces(long *Result, int *Null) {
  SHARED int First;
  int Local = 5;
  *opaque((int *)&First) = 6;
  Narrow Both{(__gpu_local int *)opaque((int *)&First), (__gpu_private int *)opaque(&Local), 7};
  Narrow *Stored = opaque(&Both), *Empty = opaque(&Nulls);
  Result[0] = *Stored->Private * 100 + *Stored->Shared * 10 + Stored->After;
  Result[1] = (unsigned)(size_t)Stored->Shared; // The first variable is at 0, and is not null.
  Result[2] = opaque((int *)Stored->Shared) == (int *)&First;
  Result[3] = (int)(size_t)kept((__gpu_local int *)Null);
  Result[4] = !opaque((int *)Empty->Shared) && !opaque((int *)Empty->Private);
  Result[5] = Empty->After;
  void *Pointers[] = {(int *)&First, &Local, Result};
  for (int I = 0; I < 3; ++I)
    Result[6 + I] =
        2 * __gpu_is_ptr_local(opaque(Pointers[I])) + __gpu_is_ptr_private(opaque(Pointers[I]));
}

KERNEL scopedAtomics(unsigned *Counters, float *Reals) {
  SHARED unsigned Down;
  if (thread() == 0)
    Down = 0;
  __gpu_sync_threads();
  __builtin_amdgcn_atomic_inc32(&Counters[0], 6, __ATOMIC_RELAXED, "agent");
  __builtin_amdgcn_atomic_dec32((unsigned *)&Down, 6, __ATOMIC_SEQ_CST, "workgroup");
  __scoped_atomic_fetch_add(&Reals[0], 0.5F, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  __scoped_atomic_fetch_max(&Reals[1], thread(), __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "wavefront");
  __gpu_sync_threads();
  Counters[1] = Down;
}

KERNEL timers(unsigned long *Readings) {
  Readings[0] = __builtin_readsteadycounter();
  while ((Readings[1] = __builtin_readsteadycounter()) == Readings[0])
    __builtin_amdgcn_s_sleep(1);
}

KERNEL arithmetic(double *Result, float One, float Denormal, int Bits) {
  Result[0] = __builtin_amdgcn_rcpf(4 * One);
  Result[1] = __builtin_amdgcn_rsq(16.0 * One);
  Result[2] = __builtin_amdgcn_logf(8 * One);
  Result[3] = __builtin_amdgcn_sqrtf(Denormal);
  Result[4] = __builtin_amdgcn_sinf(One / 4);
  Result[5] = __builtin_amdgcn_fractf(-One / 4);
  Result[6] = __builtin_amdgcn_fmed3f(9 * One, One, 3 * One);
  Result[7] = __builtin_amdgcn_frexp_mant(12.0 * One);
  Result[8] = __builtin_amdgcn_frexp_expf(One / 8);
  Result[9] = __builtin_amdgcn_ubfe(Bits, kept(4), kept(8));
  Result[10] = static_cast<int>(__builtin_amdgcn_sbfe(Bits, kept(4), kept(8)));
  Result[11] = __builtin_amdgcn_alignbyte(0x11, Bits, kept(1));
  Result[12] = __builtin_amdgcn_trig_preop(One, 0);
}
