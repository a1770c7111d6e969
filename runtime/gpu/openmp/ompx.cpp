// The routines of ompx.h, for kernels that are written for a grid, and dynamic shared memory. None
// of them needs the team's state.
#include "runtime/gpu/failure.h"
#include "runtime/gpu/openmp/barrier.h"

using namespace ferry;

/// The linker puts it after a kernel's other shared memory, and the launch gives it its size.
extern "C" __attribute__((address_space(3), aligned(16))) char __ferry_dynamic_shared[];

namespace {

gpu::Axis axis(int Dimension) {
  if (Dimension < 0 || Dimension > 2)
    device::fail("ferry: error: an ompx routine was given dimension %lld; use 0, 1 or 2\n",
                 Dimension);
  return gpu::Axis(Dimension);
}

/// The barrier itself orders memory within the block.
void fenceFor(int Ordering) {
  if (Ordering == __ATOMIC_SEQ_CST)
    gpu::fence(gpu::Scope::Device);
}

uint32_t shuffleDown(gpu::LaneMask Lanes, uint32_t Value, uint32_t Offset, uint32_t Width) {
  const uint32_t Lane = gpu::flatThreadId() % gpu::warpSize();
  return gpu::readLane(Lanes, Value, Offset < Width - Lane % Width ? Lane + Offset : Lane);
}

uint64_t shuffleDown(gpu::LaneMask Lanes, uint64_t Value, uint32_t Offset, uint32_t Width) {
  const uint64_t High = shuffleDown(Lanes, uint32_t(Value >> 32), Offset, Width);
  return High << 32 | shuffleDown(Lanes, uint32_t(Value), Offset, Width);
}

} // namespace

#define FERRY_INLINE [[gnu::always_inline]]
#define FERRY_SHUFFLE(Suffix, T, Bits)                                                             \
  FERRY_INLINE T ompx_shfl_down_sync_##Suffix(uint64_t Lanes, T Value, unsigned Offset,            \
                                              int Width) {                                         \
    return __builtin_bit_cast(T,                                                                   \
                              shuffleDown(Lanes, __builtin_bit_cast(Bits, Value), Offset, Width)); \
  }

extern "C" {

FERRY_INLINE int ompx_thread_id(int Dimension) { return gpu::threadId(axis(Dimension)); }
FERRY_INLINE int ompx_block_dim(int Dimension) { return gpu::blockSize(axis(Dimension)); }
FERRY_INLINE int ompx_block_id(int Dimension) { return gpu::blockId(axis(Dimension)); }
FERRY_INLINE int ompx_grid_dim(int Dimension) { return gpu::blockCount(axis(Dimension)); }

FERRY_INLINE void ompx_sync_block_divergent(int Ordering) {
  fenceFor(Ordering);
  gpu::blockBarrier();
}
FERRY_INLINE void ompx_sync_block(int Ordering) {
  device::announceBarrier(gpu::MaxBlockSize);
  ompx_sync_block_divergent(Ordering);
}
FERRY_INLINE void ompx_sync_block_acq_rel() { ompx_sync_block(__ATOMIC_ACQ_REL); }

FERRY_INLINE uint64_t ompx_ballot_sync(uint64_t Lanes, int Condition) {
  return gpu::ballot(Lanes, Condition);
}

FERRY_SHUFFLE(i, int, uint32_t)
FERRY_SHUFFLE(f, float, uint32_t)
FERRY_SHUFFLE(l, long, uint64_t)
FERRY_SHUFFLE(d, double, uint64_t)

FERRY_INLINE void *llvm_omp_target_dynamic_shared_alloc() { return (void *)__ferry_dynamic_shared; }
FERRY_INLINE void *llvm_omp_get_dynamic_shared() { return (void *)__ferry_dynamic_shared; }

} // extern "C"
