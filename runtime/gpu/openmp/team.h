// A team's state, and where a thread stands in it. All of it is in the team's shared memory.
//
// Only the outermost parallel region has more than one thread. Its members are the block's first
// RegionSize threads, so a member's OpenMP number is its hardware number.
#pragma once

#include "runtime/gpu/flag.h"
#include "runtime/gpu/gpu.h"
#include <ferry/device_abi.h>

namespace ferry::device {

/// The source location that clang passes to most entry points.
struct Ident {
  int32_t Flags[4];
  const char *Source;
};

/// Who runs the code outside parallel regions.
enum class Mode : uint8_t {
  /// One main thread, which hands regions to waiting workers.
  Generic,
  /// Every thread. The code is clang's own, or the link has confined its effects to one thread.
  Spmd,
  /// Every thread, each as a team of its own: a bare kernel, a constructor or a destructor.
  Plain,
};

/// omp_default_mem_alloc.
inline constexpr uintptr_t DefaultAllocator = 1;

/// The internal control variables of which each task has a copy.
struct Controls {
  uintptr_t Allocator;
  int32_t DefaultDevice;
  /// With ScheduleKind and IsMonotonic, what `schedule(runtime)` means.
  int32_t Chunk;
  /// The size of an outermost region without a num_threads clause.
  uint16_t Threads;
  uint8_t ScheduleKind;
  bool IsMonotonic, IsDynamic;
  /// False if regions may only have one thread.
  bool MayBeActive;
};

/// The team's leader writes it, and a barrier lies between that and any other thread's read.
struct TeamState {
  /// Under LLVM's host, valid only in a kernel with a teams reduction. Null if there is none.
  abi::LaunchEnvironment *Launch;
  uint32_t ReductionRecordBytes;
  /// Those of the initial task.
  Controls Initial;
  /// What the program has set, or zero.
  int32_t MaxTeams, TeamsThreadLimit;
  /// For wide atomics in a kernel without the launch's state.
  uint32_t AtomicLock;
  /// The size of the running outermost region, or else of the last one.
  uint32_t RegionSize;
  /// The software barrier's word. Any member changes it, atomically.
  uint32_t BarrierWord;
  Mode ExecMode;
  /// Tells the team that it was the last to finish a teams reduction.
  bool FinishesReduction;

  // Only a feature's own code sets its flag.
  bool InDoacross, HasAffinityFormat;
  /// Any thread may raise these two; see flag.h.
  bool HasFrames, HasEvents;
};

TeamState &team();

/// The launch's state, if the kernel has one of at least \p Version.
abi::LaunchState *launchState(uint32_t Version = 1);

/// The thread that runs a generic kernel's code outside regions.
inline uint32_t mainThread() { return (gpu::blockSize() - 1) / gpu::warpSize() * gpu::warpSize(); }

/// The number of parallel regions around the caller. It stops counting at MaxLevel.
///
/// Each thread has its own, so entering a region needs no barrier.
uint32_t level();
void setLevel(uint32_t Level);
inline constexpr uint32_t MaxLevel = UINT8_MAX;

/// The most threads that a region can have. A generic kernel keeps its last warp for the main
/// thread, because lanes of one warp may be unable to wait for one another.
uint32_t threadLimit(Mode ExecMode);

/// A thread's number in a parallel region, and that region's size.
struct Place {
  uint32_t Id;
  uint32_t Size;
};

/// The caller's place in the outermost region, which it must be inside.
Place outermostPlace();
/// The caller's place in the innermost region around it.
Place currentPlace();

/// What clang calls the global thread id. Compiled code gets one from the runtime, with each region
/// or by asking, and only ever passes it back. Ferry uses it as a hint.
enum class RegionHint : int32_t {
  None = 0,
  /// The innermost region is the outermost one, and spans the block.
  WholeBlock = -2,
};

/// currentPlace(), without a read of shared memory where the hint is enough.
Place currentPlace(RegionHint Hint);

/// How many of the block's first \p Threads threads are in the caller's warp.
uint32_t lanesAmongFirst(uint32_t Threads);

inline gpu::LaneMask firstLanes(uint32_t Count) { return ~gpu::LaneMask{0} >> (64 - Count); }
/// Gathers the caller's warp's share of the block's first \p Threads threads, of which it is one.
inline void gatherWarp(uint32_t Threads) { gpu::gatherLanes(firstLanes(lanesAmongFirst(Threads))); }
inline uint32_t laneId() { return gpu::threadId() % gpu::warpSize(); }

/// The condition of a loop in which each lane waits for something and then acts. It is the same for
/// all lanes, so the action stays inside the loop, where lanes that still wait cannot hold it up.
inline bool lanesMustRetry(bool Done) {
  if (gpu::lanesWhere(!Done) == 0)
    return false;
  gpu::pause();
  return true;
}

} // namespace ferry::device
