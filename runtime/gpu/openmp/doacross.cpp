// Loops with an `ordered(n)` clause, whose iterations wait for earlier ones.
#include "runtime/gpu/arithmetic.h"
#include "runtime/gpu/atomic.h"
#include "runtime/gpu/openmp/barrier.h"
#include "runtime/gpu/openmp/shared_variables.h"
#include "runtime/gpu/openmp/team.h"

using namespace ferry;
using namespace ferry::device;

namespace {

/// Clang numbers each loop's iterations from 0, in steps of 1.
struct Dimension {
  int64_t Lower, Trips, Step;
};

/// The loop nest that the outermost region is in. One block holds both arrays.
struct Nest {
  uint64_t *Trips;
  /// A bit for each iteration that has passed its source.
  uint32_t *Posted;
  uint64_t BlockBytes;
  uint32_t Depth;
};

FERRY_SHARED Nest Current;
Nest &nest() { return *(Nest *)&Current; }

constexpr uint32_t WordBits = 32;
constexpr uint64_t Outside = UINT64_MAX;

uint64_t indexOf(const uint64_t *Iteration) {
  uint64_t Index = 0;
  for (uint32_t I = 0; I < nest().Depth; ++I) {
    if (Iteration[I] >= nest().Trips[I])
      return Outside;
    Index = Index * nest().Trips[I] + Iteration[I];
  }
  return Index;
}

} // namespace

extern "C" {

[[gnu::noinline]] bool __ferry_in_doacross() { return team().InDoacross; }

void __kmpc_doacross_init(const Ident *, RegionHint Hint, uint32_t Depth, const Dimension *Loops) {
  const Place Self = currentPlace(Hint);
  if (Self.Size == 1)
    return;
  uint64_t Iterations = 1;
  for (uint32_t I = 0; I < Depth; ++I)
    Iterations *= max<int64_t>(Loops[I].Trips, 0);
  const uint64_t Words = divideCeil<uint64_t>(Iterations, WordBits);

  regionBarrier(Self.Size); // Threads may still be in a `nowait` loop.
  if (Self.Id == 0) {
    const uint64_t Bytes = Depth * sizeof(uint64_t) + Words * sizeof(uint32_t);
    auto *Trips = static_cast<uint64_t *>(allocateShared(Bytes));
    for (uint32_t I = 0; I < Depth; ++I)
      Trips[I] = max<int64_t>(Loops[I].Trips, 0);
    nest() = {Trips, reinterpret_cast<uint32_t *>(Trips + Depth), Bytes, Depth};
    team().InDoacross = true;
  }
  regionBarrier(Self.Size);
  for (uint64_t I = Self.Id; I < Words; I += Self.Size)
    nest().Posted[I] = 0;
  regionBarrier(Self.Size);
}

void __kmpc_doacross_wait(const Ident *, RegionHint Hint, const uint64_t *Iteration) {
  const uint64_t Index = currentPlace(Hint).Size == 1 ? Outside : indexOf(Iteration);
  if (Index == Outside)
    return;
  while (!(relaxed::load(nest().Posted[Index / WordBits]) >> Index % WordBits & 1))
    gpu::pause();
  gpu::fence(gpu::Scope::Team);
}

void __kmpc_doacross_post(const Ident *, RegionHint Hint, const uint64_t *Iteration) {
  const uint64_t Index = currentPlace(Hint).Size == 1 ? Outside : indexOf(Iteration);
  if (Index == Outside)
    return;
  gpu::fence(gpu::Scope::Team);
  relaxed::setBits(nest().Posted[Index / WordBits], 1U << Index % WordBits);
}

void __kmpc_doacross_fini(const Ident *, RegionHint Hint) {
  const Place Self = currentPlace(Hint);
  if (Self.Size == 1)
    return;
  regionBarrier(Self.Size);
  if (Self.Id == 0) {
    releaseShared(nest().Trips, nest().BlockBytes);
    team().InDoacross = false;
  }
  regionBarrier(Self.Size);
}

} // extern "C"
