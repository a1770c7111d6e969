// What the device runtime needs from a GPU. One file per vendor defines all of it.
//
// Common code assumes no warp size and no independent progress of a warp's lanes.
#pragma once

#include <stddef.h>
#include <stdint.h>

/// One copy per team. It has no initial value: the kernel's prologue gives it one.
#define FERRY_SHARED [[clang::loader_uninitialized]] __attribute__((address_space(3)))

namespace ferry::gpu {

inline constexpr uint32_t MaxBlockSize = 1024;

/// OpenMP's own kernels have only the first.
enum class Axis { X, Y, Z };

uint32_t threadId(Axis Along = Axis::X);
uint32_t blockSize(Axis Along = Axis::X);
uint32_t blockId(Axis Along = Axis::X);
uint32_t blockCount(Axis Along = Axis::X);
uint32_t warpSize();

/// The caller's number in a block of any shape. Warps are made of consecutive ones.
inline uint32_t flatThreadId() {
  return threadId() + blockSize() * (threadId(Axis::Y) + blockSize(Axis::Y) * threadId(Axis::Z));
}

/// Whether \p Address is in the caller's private memory.
bool isOnStack(const void *Address);

/// A bit for each lane of a warp.
using LaneMask = uint64_t;

/// Whether a lane can wait for another of its warp. If not, lanes that leave a loop stand still
/// until the rest have left it.
bool lanesAreIndependent();

/// The lanes that happen to run with the caller. Nothing is promised about which they are.
LaneMask activeLanes();
/// Those of the lanes that happen to run with the caller, itself included, that pass true.
LaneMask lanesWhere(bool Condition);
/// Those of \p Lanes, all of which call it, that pass true.
LaneMask ballot(LaneMask Lanes, bool Condition);
/// Waits for \p Lanes, and orders memory among them.
void syncLanes(LaneMask Lanes);
/// Whether any lane passes true. All live lanes call it, and it orders memory among them.
bool anyLane(bool Condition);
/// Returns once all of \p Lanes, none of which has exited, are here together. It goes before any
/// wait that lanes may reach while others of their warp are still in another function.
void gatherLanes(LaneMask Lanes);
/// Returns the \p Value of lane \p Source. All of \p Lanes call it, and \p Source is one of them.
uint32_t readLane(LaneMask Lanes, uint32_t Value, uint32_t Source);
/// Returns the \p Value of the lane \p Offset places up, or junk if that is not live. All live
/// lanes call it.
uint32_t readLaneAbove(uint32_t Value, uint32_t Offset);

/// Waits for the block's live threads, and orders memory among them. All of them must reach the
/// same call.
void alignedBarrier();
/// The same, for threads that may arrive from different places.
void blockBarrier();
/// Waits for the block's first \p Warps warps, all of whose live lanes call it, while other warps
/// may be in blockBarrier(). Returns false at once where the hardware has no such barrier.
bool tryWarpsBarrier(uint32_t Warps);

/// Which threads a fence orders memory for.
enum class Scope { Team, Device, System };
/// Orders the caller's earlier accesses before its later ones.
void fence(Scope Observers);
/// For the device: orders the caller's earlier accesses before a later atomic of its own.
void releaseFence();
/// For the device: orders an earlier atomic of the caller's before its later accesses.
void acquireFence();

/// Lets other threads run. Every spin loop calls it.
void pause();

/// One instruction, whose error is at most one unit in the last place.
float reciprocal(float Value);

uint64_t clockTicks();
double secondsPerTick();

/// The device heap: shared by all launches, and safe under concurrency. Blocks are 16-aligned;
/// null means that it is full.
void *heapAllocate(size_t Bytes);
void heapFree(void *Block);

/// Prints on the host's standard output. Every conversion in \p Format takes a 64-bit argument.
void print(const char *Format, const uint64_t *Arguments);

} // namespace ferry::gpu
