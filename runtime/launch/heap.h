// A device's reserve of one kind of memory, behind the pools of its streams.
#pragma once

#include "runtime/launch/size_class.h"

#include <ferry/plugin.h>

#include <mutex>

namespace ferry {

/// Cuts small blocks from slabs, and keeps idle large ones up to a limit.
/// Threads: any. The lock is never held across a driver call.
/// Ownership: owns its idle memory and every slab. Borrows the device, which outlives it.
class Heap {
public:
  /// With an \p IdleLimit of zero, every block is an exact allocation of the driver's.
  /// So it is without \p Reuses, but idle ones are then freed in batches, since a free can wait for
  /// every kernel.
  Heap(plugin::Device &Source, plugin::MemoryKind Kind, size_t IdleLimit, bool Reuses = true)
      : Source(Source), Kind(Kind), IdleLimit(Reuses ? IdleLimit : 0),
        SpentLimit(Reuses ? 0 : IdleLimit / 8) {}
  ~Heap() { trim(); }

  /// Whether a block of this size has a size class, and may be kept for reuse.
  bool pools(size_t Bytes) const { return IdleLimit && Bytes <= size_class::Largest; }
  size_t idleLimit() const { return IdleLimit; }

  Expected<Block> take(size_t Bytes);
  /// No unfinished work may use \p Unused.
  void giveBack(Block Unused);
  /// Returns all that it can to the driver.
  void trim();

private:
  using Addresses = std::vector<std::byte *>;

  Expected<Block> allocate(size_t Bytes);
  void discard(Block Unused);
  void release(const Addresses &Allocations);
  // These need the lock, and add to Allocations what the caller must then release.
  void evictLarge(size_t DownTo, unsigned EvictLast, Addresses &Allocations);
  void evictEmptySlabs(Addresses &Allocations);

  plugin::Device &Source;
  const plugin::MemoryKind Kind;
  const size_t IdleLimit, SpentLimit;

  std::mutex Mutex;
  std::array<Addresses, size_class::Count> Idle;
  std::array<Addresses, size_class::SmallCount> Slabs;
  size_t IdleSmallBytes = 0, IdleLargeBytes = 0;
  /// Idle small memory that the last sweep could not free, because its slabs were partly in use.
  size_t StrandedBytes = 0;
  /// Idle blocks that will not be lent again.
  Addresses Spent;
  size_t SpentBytes = 0;
};

} // namespace ferry
