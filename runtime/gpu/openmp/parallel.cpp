// Starting and joining parallel regions.
#include "runtime/gpu/arithmetic.h"
#include "runtime/gpu/openmp/state_machine.h"
#include "runtime/gpu/openmp/task_frame.h"
#include "runtime/gpu/openmp/work_order.h"

using namespace ferry;
using namespace ferry::device;

namespace {

/// A region's outlined body, which takes one parameter per captured variable.
struct Body {
  void *Function;
  void *const *Captures;
  uint64_t CaptureCount;
};

template <typename T, T... Values> struct Sequence {};
template <uint32_t Count> using IndicesBelow = __make_integer_seq<Sequence, uint32_t, Count>;
template <uint32_t> using Capture = void *;

template <uint32_t... I>
[[gnu::always_inline]] void callWith(Body B, RegionHint *Hint, int32_t *Unused,
                                     Sequence<uint32_t, I...>) {
  reinterpret_cast<void (*)(RegionHint *, int32_t *, Capture<I>...)>(B.Function)(Hint, Unused,
                                                                                 B.Captures[I]...);
}

/// The count is a constant in every caller, so inlining leaves one direct call.
template <uint32_t... Count>
[[gnu::always_inline]] void call(Body B, RegionHint Hint, Sequence<uint32_t, Count...>) {
  int32_t Unused = 0;
  (void)((B.CaptureCount == Count && (callWith(B, &Hint, &Unused, IndicesBelow<Count>{}), true)) ||
         ...);
}

uint32_t outermostSize(Mode ExecMode, bool Condition, int32_t NumThreads) {
  if (!Condition || (ExecMode != Mode::Spmd && !controls().MayBeActive))
    return 1;
  if (NumThreads > 0)
    return min<uint32_t>(NumThreads, threadLimit(ExecMode));
  return ExecMode == Mode::Spmd ? gpu::blockSize() : controls().Threads;
}

} // namespace

extern "C" {

/// The body is called in one place only, so that inlining does not copy it.
[[gnu::always_inline]] void __kmpc_parallel_60(const Ident *, RegionHint, int32_t Condition,
                                               int32_t NumThreads, int32_t /*ProcBind*/,
                                               void *Function, void *Wrapper, void **Captures,
                                               uint64_t CaptureCount, int32_t /*Strict*/) {
  const Mode ExecMode = team().ExecMode;
  const uint32_t OuterLevel = level();
  bool IsMember = true;
  bool Synchronize = false;
  RegionHint Hint = RegionHint::None;

  if (OuterLevel == 0 && ExecMode != Mode::Plain) {
    const uint32_t Size = outermostSize(ExecMode, Condition, NumThreads);
    if (ExecMode == Mode::Generic) {
      team().RegionSize = Size;
      if (Size > 1)
        return runOnWorkers(Wrapper, Captures, CaptureCount);
    } else {
      const bool SpansBlock = Size == gpu::blockSize();
      IsMember = SpansBlock || gpu::threadId() < Size;
      if (SpansBlock)
        Hint = RegionHint::WholeBlock;
      // An SPMD kernel has one parallel construct and no user code around it. If that spans the
      // block, the team's state already describes it, and there is nothing to wait for.
      Synchronize = !SpansBlock;
      if (Synchronize) {
        if (gpu::threadId() == 0)
          team().RegionSize = Size;
        gpu::alignedBarrier();
      }
    }
  }

  if (IsMember) {
    setLevel(OuterLevel + 1);
    call({Function, Captures, CaptureCount}, Hint, IndicesBelow<abi::MaxCaptures + 1>{});
    endImplicitTask();
    setLevel(OuterLevel);
  }
  if (Synchronize) {
    gatherWarp(gpu::blockSize());
    gpu::alignedBarrier();
  }
}

} // extern "C"
