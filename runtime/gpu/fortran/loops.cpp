// Flang's loops. It outlines a loop's body, and leaves the iterating to the runtime.
//
// The chunk sizes are 0 unless Ferry's plugin has filled them in. The other arguments go unused: a
// grid with a thread for every iteration, as in a no-loop kernel, is more than a device can
// promise.
#include "runtime/gpu/openmp/team.h"

#include <ferry/flang_abi.h>

using namespace ferry;
using namespace ferry::device;

extern "C" void __kmpc_barrier(const Ident *, RegionHint);

namespace {

using abi::Alone;
using abi::LoopBody;

abi::Worker ownTeam() { return {gpu::blockId(), gpu::blockCount()}; }
abi::Worker ownThread() {
  const Place Self = currentPlace();
  return {Self.Id, Self.Size};
}

/// Without a schedule, it deals single iterations in turn, so that neighbouring threads touch
/// neighbouring memory.
template <typename T>
[[gnu::always_inline]] void runShare(LoopBody<T> Body, void *Captures, T Iterations,
                                     abi::Worker Team, int64_t TeamChunk, abi::Worker Thread,
                                     int64_t ThreadChunk) {
  if (!TeamChunk && !ThreadChunk) {
    for (uint64_t I = Team.Id * Thread.Count + Thread.Id; I < Iterations;
         I += Team.Count * Thread.Count)
      Body(T(I), Captures);
    return;
  }
  if (!TeamChunk)
    TeamChunk = ThreadChunk > 0 ? ThreadChunk * int64_t(Thread.Count) : abi::EqualShares;
  abi::runChunks(Body, Captures, Iterations, Team, TeamChunk, Thread,
                 ThreadChunk ? ThreadChunk : 1);
}

} // namespace

// Flang forgets the barrier at the end of `do`, and does not say whether there was a `nowait`.
#define FERRY_FLANG_LOOPS(Suffix, T, Chunk)                                                        \
  [[gnu::always_inline]] void __kmpc_for_static_loop_##Suffix(                                     \
      const Ident *Where, LoopBody<T> Body, void *Captures, T Iterations, T, Chunk OfThreads,      \
      uint8_t) {                                                                                   \
    runShare(Body, Captures, Iterations, Alone, 0, ownThread(), OfThreads);                        \
    __kmpc_barrier(Where, RegionHint::None);                                                       \
  }                                                                                                \
  [[gnu::always_inline]] void __kmpc_distribute_static_loop_##Suffix(                              \
      const Ident *, LoopBody<T> Body, void *Captures, T Iterations, Chunk OfTeams, uint8_t) {     \
    runShare(Body, Captures, Iterations, ownTeam(), OfTeams, Alone, 0);                            \
  }                                                                                                \
  [[gnu::always_inline]] void __kmpc_distribute_for_static_loop_##Suffix(                          \
      const Ident *, LoopBody<T> Body, void *Captures, T Iterations, T, Chunk OfTeams,             \
      Chunk OfThreads, uint8_t) {                                                                  \
    runShare(Body, Captures, Iterations, ownTeam(), OfTeams, ownThread(), OfThreads);              \
  }

extern "C" {

FERRY_FLANG_LOOPS(4u, uint32_t, int32_t)
FERRY_FLANG_LOOPS(8u, uint64_t, int64_t)

} // extern "C"
