// Kernels for the tests of the HSA runtime's rules. Every argument has 8 bytes.
#include "test/simulator/kernels/kernel.h"

__attribute__((used, visibility("protected"))) int Counter = 5;
extern __gpu_local int Dynamic[];

KERNEL nothing() {}
KERNEL store(int *To, long Value) { To[globalThread()] = Value; }
KERNEL copy(int *To, const int *From) { To[globalThread()] = From[globalThread()]; }
KERNEL count(int *Seen) { *Seen = ++Counter; }
KERNEL lanes(int *Result) { *Result = __builtin_popcountl(__builtin_amdgcn_ballot_w64(true)); }
KERNEL markedAtomic(int *Word) { __atomic_fetch_or(Word, 1, __ATOMIC_RELAXED); }
KERNEL trap() { __builtin_trap(); }
/// Its metadata lists every hidden argument, since the callee might read any.
KERNEL callThrough(void (*Function)()) { Function(); }
__attribute__((amdgpu_flat_work_group_size(1, 96))) KERNEL narrow() {}

KERNEL lastDynamicWord(int *Result, long Words) {
  SHARED int Fixed[256];
  opaque((int *)Fixed)[255] = 1;
  opaque((int *)Dynamic)[Words - 1] = 41;
  *Result = opaque((int *)Dynamic)[Words - 1] + opaque((int *)Fixed)[255];
}

[[gnu::noinline]] static int fibonacci(int N) {
  return N < 2 ? N : fibonacci(N - 1) + fibonacci(N - 2);
}
KERNEL recurse(int *Result, long N) { *Result = fibonacci(N); }

/// Says that it runs, and then waits for a word to become non-zero.
KERNEL await(int *Started, const int *Word, int *Seen) {
  atomicStore(Started, 1);
  while (!atomicLoad(Word))
    ;
  *Seen = *Word;
}

/// Appends its id to a log whose first word is its length.
KERNEL sign(int *Log, long Id) { Log[1 + atomicAdd(Log, 1)] = Id; }

#ifdef USES_UNDEFINED_VARIABLE
extern __attribute__((visibility("default"))) int Missing;
KERNEL readMissing(int *Result) { *Result = Missing; }
#endif
