// Statically scheduled loops, and the constructs that pick one thread.
#include "runtime/gpu/failure.h"
#include "runtime/gpu/openmp/loop_kind.h"
#include "runtime/gpu/openmp/schedule.h"

using namespace ferry;
using namespace ferry::device;

namespace {

/// Whether each thread ran the last iteration of its team's latest chunk.
FERRY_SHARED bool RanLast[gpu::MaxBlockSize];

template <typename T>
[[gnu::always_inline]] Share<T> shareOf(Place Worker, int32_t Kind, T Lower, T Upper,
                                        __make_signed(T) Chunk) {
  if (Upper < Lower)
    return {Lower, Upper, 1, 0};
  const StaticLoop<T> Loop(Lower, Upper, Worker.Id, Worker.Size);
  switch (Kind & ~Modifiers) {
  case Static:
  case Distribute:
    return Loop.blocks();
  case StaticChunked:
  case StaticChunkedSimd:
    return Chunk <= 1 ? Loop.iterations() : Loop.chunks(Chunk);
  case DistributeChunked:
    return Loop.chunks(Chunk <= 1 ? 1 : Chunk);
  default:
    fail("ferry: error: loop schedule %lld is unknown; build the program with ferry-cc\n", Kind);
  }
}

template <typename T>
[[gnu::always_inline]] Share<T> threadsShare(Place Self, int32_t Kind, T Lower, T Upper,
                                             __make_signed(T) Chunk) {
  if (loopIsByWarps()) {
    Self = warpsPlace(Self);
    if (Self.Id >= Self.Size)
      return {T(Upper + 1), Upper, 0, 0};
  }
  return shareOf(Self, Kind, Lower, Upper, Chunk);
}

/// In an SPMD kernel clang gives each thread its own copy of the team's lastprivate variables, and
/// has every thread that is told "last" write its copy out. Only one of them holds the value: under
/// the default schedule, the one to which the final iteration falls in turn. The wrappers'
/// compiler plugin covers every schedule, with RanLast, and then passes a step of 0.
bool holdsTeamsLastValue(uint64_t FinalChunk) {
  if (FinalChunk == 0)
    return false;
  return team().ExecMode != Mode::Spmd || (FinalChunk - 1) % gpu::blockSize() == gpu::threadId();
}

template <typename T> void assign(const Share<T> &Mine, T *Lower, T *Upper, T *Stride) {
  *Lower = Mine.Lower;
  *Upper = Mine.Upper;
  *Stride = Mine.Stride;
}

} // namespace

#define FERRY_STATIC_LOOPS(Suffix, T)                                                              \
  [[gnu::always_inline]] void __kmpc_for_static_init_##Suffix(                                     \
      const Ident *, RegionHint Hint, int32_t Kind, int32_t *Last, __typeof(T) *Lower,             \
      __typeof(T) *Upper, __typeof(T) *Stride, T /*Step*/, T Chunk) {                              \
    const auto Mine = threadsShare(currentPlace(Hint), Kind, *Lower, *Upper, Chunk);               \
    assign(Mine, Lower, Upper, Stride);                                                            \
    *Last = Mine.FinalChunk != 0;                                                                  \
  }                                                                                                \
  [[gnu::always_inline]] void __kmpc_distribute_static_init_##Suffix(                              \
      const Ident *, RegionHint, int32_t Kind, int32_t *Last, __typeof(T) *Lower,                  \
      __typeof(T) *Upper, __typeof(T) *Stride, T Step, T Chunk) {                                  \
    const auto Mine = shareOf({gpu::blockId(), gpu::blockCount()}, Kind, *Lower, *Upper, Chunk);   \
    assign(Mine, Lower, Upper, Stride);                                                            \
    *Last = Step == 0 ? Mine.FinalChunk != 0 : holdsTeamsLastValue(Mine.FinalChunk);               \
  }

extern "C" {

FERRY_STATIC_LOOPS(4, int32_t)
FERRY_STATIC_LOOPS(4u, uint32_t)
FERRY_STATIC_LOOPS(8, int64_t)
FERRY_STATIC_LOOPS(8u, uint64_t)

// It only carries a constant to the link. See utils/compiler/passes/common/notes.h.
void __ferry_loop_traits(uint64_t /*Traits*/) {}

// See utils/compiler/passes/mending/last_iteration.h.
void __ferry_set_ran_last(int32_t Ran) { RanLast[gpu::threadId()] = Ran; }
int32_t __ferry_ran_last(int32_t InLastTeam) { return InLastTeam && RanLast[gpu::threadId()]; }

int32_t __kmpc_single(const Ident *, RegionHint Hint) { return currentPlace(Hint).Id == 0; }
int32_t __kmpc_master(const Ident *, RegionHint Hint) { return currentPlace(Hint).Id == 0; }
int32_t __kmpc_masked(const Ident *, RegionHint Hint, uint32_t Filter) {
  return currentPlace(Hint).Id == Filter;
}

// None of these constructs keeps state, and clang emits their closing barriers itself.
void __kmpc_for_static_fini(const Ident *, RegionHint) {}
void __kmpc_distribute_static_fini(const Ident *, RegionHint) {}
void __kmpc_end_single(const Ident *, RegionHint) {}
void __kmpc_end_master(const Ident *, RegionHint) {}
void __kmpc_end_masked(const Ident *, RegionHint) {}

} // extern "C"
