// Kernels that go wrong, or do with the wrong arguments.
#include "test/simulator/kernels/portable_faults.h"

KERNEL useAfterFree(int *Result) {
  auto *Block = static_cast<int *>(malloc(4));
  int *Copy = opaque(Block);
  *Copy = 1;
  free(Block);
  *Result = *Copy;
}

KERNEL release(void *Block) { free(Block); }
KERNEL assertion() { __assertfail("x > 0", "model.c", 12, "step", 1); }

KERNEL splitBarriers() { __nvvm_barrier_sync(thread() / 32); }
KERNEL countedBarrier(int First, int Others) {
  __nvvm_barrier_sync_cnt(1, thread() < 32 ? First : Others);
}

KERNEL divergentAlignedBarrier(volatile int *Result) {
  if (thread() % 2) {
    Result[0] = 1;
    __gpu_sync_threads();
    __nvvm_membar_cta();
  } else {
    __gpu_sync_threads();
    Result[1] = 2;
  }
}

KERNEL abandonedShuffle(int *Result) {
  if (thread() < 16)
    *Result = __nvvm_shfl_sync_idx_i32(~0U, 1, 0, 31);
  else
    __nvvm_barrier_sync(0);
}

KERNEL unknownIntrinsic(int *Result, int Reached) {
  *Result = Reached ? __nvvm_read_ptx_sreg_pm0() : 9;
}

KERNEL unknownAssembly() { asm volatile("pmevent 3;"); }

[[gnu::noinline]] static void takeTurn(int *Turn) {
  while (atomicLoad(Turn) != static_cast<int>(thread())) {
  }
  atomicAdd(Turn, 1);
}

KERNEL barrierAfterSpin(int *Turn, int Votes) {
  takeTurn(Turn);
  while (Votes && __nvvm_vote_ballot_sync(~0U, true) != ~0U)
    Turn[1] = 1;
  __gpu_sync_threads();
}
