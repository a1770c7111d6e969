// Loops whose threads ask for one chunk after another: those with a dynamic, guided, runtime or
// auto schedule, and those with an `ordered` clause.
//
// A thread keeps its own progress in the loop's variables. Before its first request, compiled code
// has set the bounds to the whole loop's and the stride to 1, and it never reads the stride.
#include "runtime/gpu/arithmetic.h"
#include "runtime/gpu/atomic.h"
#include "runtime/gpu/failure.h"
#include "runtime/gpu/openmp/barrier.h"
#include "runtime/gpu/openmp/loop_kind.h"
#include "runtime/gpu/openmp/task_frame.h"

using namespace ferry;
using namespace ferry::device;

namespace {

/// The loop that the outermost region is in. Iterations are counted from 0.
struct Loop {
  uint64_t Lower, Trips;
  /// Zero gives each thread one block.
  uint64_t Chunk;
  /// The first chunk of a dynamic loop that nobody has taken; of a guided one, the first iteration.
  uint64_t Next;
  /// The thread whose chunk may run its `ordered` regions.
  uint32_t Turn;
  /// Static, Dynamic or Guided.
  Schedule Kind;
  bool IsOrdered;
};

FERRY_SHARED Loop Current;
Loop &loop() { return *(Loop *)&Current; }

struct Range {
  uint64_t First, Count;
};
constexpr Range Nothing = {0, 0};

Loop describe(int32_t Kind, uint64_t Lower, uint64_t Trips, int64_t Chunk) {
  Kind &= ~Modifiers;
  const bool IsOrdered = Kind >= StaticChunked + OrderedOffset && Kind <= Auto + OrderedOffset;
  if (IsOrdered)
    Kind -= OrderedOffset;
  if (Kind == Runtime || Kind == RuntimeSimd) {
    const Controls Values = controls();
    constexpr Schedule ByNumber[] = {StaticChunked, Dynamic, Guided, Auto};
    Chunk = Values.Chunk;
    Kind = ByNumber[Values.ScheduleKind - 1];
    if (Kind == StaticChunked && Chunk == 0)
      Kind = Static;
  }
  const auto Make = [&](Schedule Basic, uint64_t Size) {
    return Loop{Lower, Trips, Size, 0, 0, Basic, IsOrdered};
  };
  Chunk = max<int64_t>(Chunk, 1);
  switch (Kind) {
  case Static:
    return Make(Static, 0);
  case Auto:
    return Make(Static, 1);
  case StaticChunked:
  case StaticChunkedSimd:
    return Make(Static, Chunk);
  case Dynamic:
    return Make(Dynamic, Chunk);
  case Guided:
  case GuidedSimd:
    return Make(Guided, Chunk);
  default:
    fail("ferry: error: loop schedule %lld is unknown; build the program with ferry-cc\n", Kind);
  }
}

[[gnu::noinline]] void start(Place Self, int32_t Kind, uint64_t Lower, uint64_t Trips,
                             int64_t Chunk) {
  if (Self.Size == 1)
    return;
  regionBarrier(Self.Size); // Threads may still be in a `nowait` loop.
  if (Self.Id == 0)
    loop() = describe(Kind, Lower, Trips, Chunk);
  regionBarrier(Self.Size);
}

Range chunkAt(const Loop &L, uint64_t Index) {
  uint64_t First;
  if (__builtin_mul_overflow(Index, L.Chunk, &First) || First >= L.Trips)
    return Nothing;
  return {First, min(L.Chunk, L.Trips - First)};
}

Range staticChunk(const Loop &L, Place Self, uint64_t Round) {
  if (L.Chunk != 0)
    return chunkAt(L, Round * Self.Size + Self.Id);
  const uint64_t Small = L.Trips / Self.Size, Larger = L.Trips % Self.Size;
  if (Round != 0)
    return Nothing;
  return {Self.Id * Small + min<uint64_t>(Self.Id, Larger), Small + (Self.Id < Larger)};
}

Range guidedChunk(Loop &L, uint32_t Threads) {
  uint64_t First = relaxed::load(L.Next);
  while (First < L.Trips) {
    const uint64_t Rest = L.Trips - First;
    const uint64_t Count = min(max(Rest / Threads / 2, L.Chunk), Rest);
    if (relaxed::compareExchange(L.Next, First, First + Count))
      return {First, Count};
  }
  return Nothing;
}

[[gnu::noinline]] void awaitTurn(uint32_t Id) {
  while (relaxed::load(loop().Turn) != Id)
    gpu::pause();
  gpu::fence(gpu::Scope::Team);
}

/// A thread's answer to a request: it may have to ask again without having got any iteration.
struct Answer {
  Range Work;
  bool IsFinished;
};

/// Chunks go to the threads in rotation, and so does the turn. A lane in lock-step cannot wait for
/// its neighbor's turn to end, so each request of such a warp gets work for one of its lanes.
Answer nextOrdered(Place Self, uint64_t Request) {
  const uint32_t Lanes = gpu::lanesAreIndependent() ? 1 : lanesAmongFirst(Self.Size);
  const uint32_t Lane = gpu::lanesAreIndependent() ? 0 : laneId();
  if (Request != 0 && (Request - 1) % Lanes == Lane) {
    awaitTurn(Self.Id);
    relaxed::store(loop().Turn, (Self.Id + 1) % Self.Size);
  }
  const Range Work = staticChunk(loop(), Self, (Request + Lanes - 1 - Lane) / Lanes);
  return {Request % Lanes == Lane ? Work : Nothing, Work.Count == 0};
}

[[gnu::noinline]] Answer next(Place Self, uint64_t Request) {
  Loop &L = loop();
  if (L.IsOrdered)
    return nextOrdered(Self, Request);
  if (loopIsByWarps())
    Self = warpsPlace(Self);
  if (Self.Id >= Self.Size)
    return {Nothing, true};
  const Range Work = L.Kind == Dynamic  ? chunkAt(L, relaxed::fetchAdd(L.Next, 1))
                     : L.Kind == Guided ? guidedChunk(L, Self.Size)
                                        : staticChunk(L, Self, Request);
  return {Work, Work.Count == 0};
}

template <typename T>
[[gnu::always_inline]] bool next(Place Self, int32_t &Last, T &Lower, T &Upper, T &Stride) {
  using Count = __make_unsigned(T);
  const Count Request = Count(Stride) - 1;
  Stride = T(Count(Stride) + 1);
  if (Self.Size == 1) {
    Last = Request != 0 || Lower <= Upper;
    return Request == 0 && Last;
  }
  const auto [Work, IsFinished] = next(Self, Request);
  if (Work.Count == 0) {
    Lower = 1;
    Upper = 0;
    return !IsFinished;
  }
  Lower = T(loop().Lower + Work.First);
  Upper = T(loop().Lower + Work.First + Work.Count - 1);
  Last = Work.First + Work.Count == loop().Trips;
  return true;
}

} // namespace

#define FERRY_DISPATCHED_LOOPS(Suffix, T)                                                          \
  void __kmpc_dispatch_init_##Suffix(const Ident *, RegionHint Hint, int32_t Kind, T Lower,        \
                                     T Upper, T /*Step*/, __make_signed(T) Chunk) {                \
    start(currentPlace(Hint), Kind, Lower, Upper < Lower ? 0 : uint64_t(Upper) - Lower + 1,        \
          Chunk);                                                                                  \
  }                                                                                                \
  [[gnu::always_inline]] int32_t __kmpc_dispatch_next_##Suffix(                                    \
      const Ident *, RegionHint Hint, int32_t *Last, __typeof(T) *Lower, __typeof(T) *Upper,       \
      __typeof(T) *Stride) {                                                                       \
    return next(currentPlace(Hint), *Last, *Lower, *Upper, *Stride);                               \
  }                                                                                                \
  void __kmpc_dispatch_fini_##Suffix(const Ident *, RegionHint) {}

extern "C" {

FERRY_DISPATCHED_LOOPS(4, int32_t)
FERRY_DISPATCHED_LOOPS(4u, uint32_t)
FERRY_DISPATCHED_LOOPS(8, int64_t)
FERRY_DISPATCHED_LOOPS(8u, uint64_t)

void __kmpc_dispatch_deinit(const Ident *, RegionHint) {}

void __kmpc_ordered(const Ident *, RegionHint Hint) {
  if (const Place Self = currentPlace(Hint); Self.Size > 1)
    awaitTurn(Self.Id);
}

/// The turn passes on when the thread asks for its next chunk.
void __kmpc_end_ordered(const Ident *, RegionHint) {}

} // extern "C"
