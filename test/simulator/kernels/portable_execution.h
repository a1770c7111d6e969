// Correct kernels that every vendor runs.
#pragma once

#include "test/simulator/kernels/kernel.h"

extern __gpu_local int Dynamic[];

KERNEL positions(int *Visits) {
  unsigned Index = 0;
  for (int Axis = 2; Axis >= 0; --Axis)
    Index = Index * __gpu_num_blocks(Axis) + __gpu_block_id(Axis);
  for (int Axis = 2; Axis >= 0; --Axis)
    Index = Index * __gpu_num_threads(Axis) + __gpu_thread_id(Axis);
  atomicAdd(&Visits[Index], 1 + static_cast<int>(__gpu_lane_id()));
}

KERNEL blockSum(int *Total) {
  SHARED int Partial[128];
  Partial[thread()] = globalThread();
  for (unsigned Half = __gpu_num_threads(0) / 2; Half; Half /= 2) {
    __gpu_sync_threads();
    if (thread() < Half)
      Partial[thread()] += Partial[thread() + Half];
  }
  if (thread() == 0)
    atomicAdd(Total, Partial[0]);
}

KERNEL freshShared(int *Result) {
  SHARED int Fixed;
  Result[2 * block()] = *opaque((int *)&Fixed);
  Result[2 * block() + 1] = *opaque((int *)Dynamic);
  *opaque((int *)&Fixed) = *opaque((int *)Dynamic) = 0;
}

KERNEL racyIncrement(int *Total) { *Total += 1; }

KERNEL gridBarrier(int *Arrived, int *Passed) {
  atomicAdd(Arrived, 1);
  while (atomicLoad(Arrived) < static_cast<int>(__gpu_num_blocks(0) * __gpu_num_threads(0)))
    ;
  atomicAdd(Passed, 1);
}

KERNEL startOrder(int *Length, int *Log) { Log[atomicAdd(Length, 1)] = globalThread(); }

/// Reads for a long time, and writes only at the end.
KERNEL longComputation(unsigned *Result, unsigned Steps) {
  unsigned State = atomicLoad(reinterpret_cast<int *>(Result));
  for (unsigned I = 0; I < Steps; ++I)
    State = (State ^ State >> 7) * 1664525 + I;
  *Result = State;
}

struct Pair {
  int First, Second[8];
};

[[gnu::noinline]] static int spoil(Pair Copy) { return opaque(&Copy)->First += Copy.Second[7]; }

[[gnu::noinline]] static double addAll(int Count, ...) {
  __builtin_va_list List;
  __builtin_va_start(List, Count);
  double Sum = 0;
  for (int I = 0; I < Count; ++I)
    Sum += I % 2 ? __builtin_va_arg(List, double) : __builtin_va_arg(List, int);
  __builtin_va_end(List);
  return Sum;
}

static int twice(int X) { return 2 * X; }
static int square(int X) { return X * X; }
static int Seven = 7;
__attribute__((used)) int (*Operations[])(int) = {twice, square};
__attribute__((used)) int *PointerToSeven = &Seven;

KERNEL calls(int *Result, int One) {
  Pair Original{One, {0, 0, 0, 0, 0, 0, 0, 10}};
  Result[0] = spoil(*opaque(&Original));
  Result[1] = opaque(&Original)->First;
  Result[2] = static_cast<int>(addAll(3 * One, 1, 20.0, 300));
  Result[3] = opaque(Operations)[One](*opaque(PointerToSeven));
}

__attribute__((used)) int Trail = 0;
__attribute__((constructor(200))) static void second() { *opaque(&Trail) = Trail * 10 + 2; }
__attribute__((constructor(101))) static void first() { *opaque(&Trail) = Trail * 10 + 1; }
__attribute__((destructor(200))) static void third() { *opaque(&Trail) = Trail * 10 + 3; }
__attribute__((destructor(101))) static void fourth() { *opaque(&Trail) = Trail * 10 + 4; }
