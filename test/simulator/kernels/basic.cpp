// Kernels for the tests of the driver's rules. They build for every architecture.
#include "test/simulator/kernels/kernel.h"

__attribute__((used)) int Counter = 5;
__attribute__((used)) long Table[3] = {10, 20, 30};
extern __gpu_local int Dynamic[];

struct Mixed {
  char Small;
  double Wide;
  int Last;
};
struct Huge {
  int Words[2000];
};

KERNEL nothing() {}
KERNEL store(int *To, int Value) { To[globalThread()] = Value; }
KERNEL copy(int *To, const int *From) { To[globalThread()] = From[globalThread()]; }
KERNEL count(int *Seen) { *Seen = ++Counter; }
KERNEL architecture(int *Result) { *Result = __nvvm_reflect("__CUDA_ARCH"); }
KERNEL mixed(double *Sum, char First, Mixed M) { *Sum = First + M.Small + M.Wide + M.Last; }
KERNEL huge(int *Result, Huge H) { *Result = H.Words[1999]; }
KERNEL allocate(void **Result, unsigned long Bytes) { *Result = malloc(Bytes); }
KERNEL greet() { vprintf("hello from the device\n", nullptr); }
KERNEL trap() { __builtin_trap(); }

KERNEL lastDynamicWord(int *Result, int Words) {
  SHARED int Fixed[256];
  opaque((int *)Fixed)[255] = 1;
  opaque((int *)Dynamic)[Words - 1] = 41;
  *Result = opaque((int *)Dynamic)[Words - 1] + opaque((int *)Fixed)[255];
}

/// Says that it runs, and then waits for a word to become non-zero.
KERNEL await(int *Started, const int *Word, int *Seen) {
  atomicStore(Started, 1);
  while (!atomicLoad(Word))
    ;
  *Seen = *Word;
}

/// Appends its id to a log, many times over.
KERNEL sign(int *Length, int *Log, int Id, int Times) {
  for (int I = 0; I < Times; ++I)
    Log[atomicAdd(Length, 1)] = Id;
}

/// Right only if no other launch runs meanwhile: it keeps its state in a global.
KERNEL useGlobalScratch(int *Mistakes, int Own) {
  static int Scratch[4];
  if (thread() == 0)
    Scratch[block()] = Own;
  __gpu_sync_threads();
  if (Scratch[block()] != Own)
    atomicAdd(Mistakes, 1);
}
