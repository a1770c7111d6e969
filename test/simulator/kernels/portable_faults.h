// Kernels that go wrong on every vendor, or do with the wrong arguments.
#pragma once

#include "test/simulator/kernels/kernel.h"

__attribute__((used)) extern const int Constant = 3;

KERNEL poke(int *Where) {
  if (block() == __gpu_num_blocks(0) - 1 && thread() == __gpu_num_threads(0) - 1)
    *Where = 1;
}

KERNEL peek(int *Result, const int *Where) { *Result = *Where; }
KERNEL fill(char *Where, unsigned long Bytes) { __builtin_memset(Where, 1, Bytes); }
KERNEL writeConstant() { *opaque(const_cast<int *>(&Constant)) = 4; }

KERNEL shareLocal(int *Result, int **Mailbox) {
  int Own = 1;
  if (thread() == 0)
    *Mailbox = &Own;
  __gpu_sync_threads();
  *Result = **Mailbox;
  __gpu_sync_threads();
  *Mailbox = nullptr;
}

KERNEL leakLocal(int **Mailbox) {
  int Own = 1;
  *Mailbox = opaque(&Own);
}

KERNEL leakShared(int **Mailbox) {
  SHARED int Own;
  *opaque((int *)&Own) = 1;
  *Mailbox = (int *)&Own;
}

KERNEL follow(int *Result, int **Mailbox) {
  SHARED int Shared;
  int Local = 2;
  *opaque((int *)&Shared) = *opaque(&Local);
  *Result = **Mailbox;
}

KERNEL indexShared(int Index) {
  SHARED int Words[4];
  opaque((int *)Words)[Index] = 1;
}

KERNEL readAsShared(int *Result) { *Result = *(volatile __gpu_local int *)opaque(Result + 1); }

KERNEL call(void (*Target)()) { Target(); }

[[gnu::noinline]] static int descend(int Depth) {
  volatile int Kept = Depth;
  return Depth ? descend(Depth - 1) + Kept : 0;
}

KERNEL recurse(int *Result, int Depth) { *Result = descend(Depth); }

KERNEL largeFrame(int *Result, int Index) {
  volatile int Words[4096];
  Words[Index] = 6;
  *Result = Words[Index];
}

KERNEL dynamicFrame(int *Result, int Words, int Index) {
  int *Array = opaque(static_cast<int *>(__builtin_alloca(4 * Words)));
  Array[Index] = 8;
  *Result = opaque(Array)[Index];
}

KERNEL spinOnAtomic(const int *Word) {
  while (!atomicLoad(Word))
    ;
}

KERNEL spinOnLock(int *Lock) {
  while (__atomic_exchange_n(Lock, 1, __ATOMIC_ACQUIRE))
    ;
}

KERNEL spinWithBarriers(const int *Word) {
  SHARED int Done;
  do {
    __gpu_sync_threads();
    if (thread() == 0)
      Done = atomicLoad(Word);
    __gpu_sync_threads();
  } while (!Done);
}

KERNEL spinOnNothing(const int *Word) {
  if (!*Word)
    for (;;)
      asm volatile("");
}
