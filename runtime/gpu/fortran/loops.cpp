// Flang's loops. It outlines a loop's body, and leaves the iterating to the runtime.
//
// Flang 22 passes no schedule: its chunk sizes are always 0. Its other arguments go unused too: a
// grid with a thread for every iteration, as in a no-loop kernel, is more than a device can
// promise.
#include "runtime/gpu/openmp/team.h"

using namespace ferry;
using namespace ferry::device;

extern "C" void __kmpc_barrier(const Ident *, RegionHint);

namespace {

template <typename T> using LoopBody = void (*)(T Iteration, void *Captures);

/// Deals single iterations in turn, so that neighbouring threads touch neighbouring memory.
template <typename T>
[[gnu::always_inline]] void runShare(LoopBody<T> Body, void *Captures, T Iterations,
                                     uint64_t Worker, uint64_t Workers) {
  for (uint64_t I = Worker; I < Iterations; I += Workers)
    Body(T(I), Captures);
}

} // namespace

// Flang forgets the barrier at the end of `do`, and does not say whether there was a `nowait`.
#define FERRY_FLANG_LOOPS(Suffix, T)                                                               \
  [[gnu::always_inline]] void __kmpc_for_static_loop_##Suffix(                                     \
      const Ident *Where, LoopBody<T> Body, void *Captures, T Iterations, T, T, uint8_t) {         \
    const Place Self = currentPlace();                                                             \
    runShare(Body, Captures, Iterations, Self.Id, Self.Size);                                      \
    __kmpc_barrier(Where, RegionHint::None);                                                       \
  }                                                                                                \
  [[gnu::always_inline]] void __kmpc_distribute_static_loop_##Suffix(                              \
      const Ident *, LoopBody<T> Body, void *Captures, T Iterations, T, uint8_t) {                 \
    runShare(Body, Captures, Iterations, gpu::blockId(), gpu::blockCount());                       \
  }                                                                                                \
  [[gnu::always_inline]] void __kmpc_distribute_for_static_loop_##Suffix(                          \
      const Ident *, LoopBody<T> Body, void *Captures, T Iterations, T, T, T, uint8_t) {           \
    const Place Self = currentPlace();                                                             \
    runShare(Body, Captures, Iterations, uint64_t{gpu::blockId()} * Self.Size + Self.Id,           \
             uint64_t{gpu::blockCount()} * Self.Size);                                             \
  }

extern "C" {

FERRY_FLANG_LOOPS(4u, uint32_t)
FERRY_FLANG_LOOPS(8u, uint64_t)

} // extern "C"
