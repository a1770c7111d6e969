// The mappings of one device, by host address.
#pragma once

#include "runtime/mapping/mapping.h"

#include <functional>

namespace ferry {

/// Host memory is cut into granules, which are hashed to shards, and a mapping is listed in the
/// shard of every granule that it touches. So a look-up takes one lock and one tree search, and
/// threads that work on different memory seldom meet.
/// Threads: any. A shard's lock comes before a mapping's.
class PresentTable {
public:
  PresentTable();

  /// If a mapping overlaps the range, calls \p Visit on it under a lock that keeps it listed, and
  /// returns true. One that holds the range's start is preferred. With zero \p Bytes, looks for the
  /// mapping that a pointer with this value belongs to.
  template <typename Visitor> bool visit(uintptr_t Begin, size_t Bytes, Visitor &&Visit) {
    auto VisitIn = [&](unsigned Index) {
      Shard &Part = Shards[Index];
      std::scoped_lock Guard(Part.Lock);
      Mapping *Found = Part.find(Begin, Bytes);
      if (Found)
        Visit(*Found);
      return Found != nullptr;
    };
    unsigned First = shardOf(Begin >> GranuleShift);
    if (VisitIn(First))
      return true;
    ShardSet Rest = Bytes ? shardsOf(Begin, Begin + Bytes - 1) & ~(ShardSet{1} << First) : 0;
    for (; Rest; Rest &= Rest - 1)
      if (VisitIn(std::countr_zero(Rest)))
        return true;
    return false;
  }

  /// Takes \p Fresh over, unless a listed mapping overlaps it; then it stays the caller's.
  Mapping *insert(std::unique_ptr<Mapping> &Fresh);
  /// Does nothing if \p Gone is not listed. The caller holds a pin.
  void erase(Mapping &Gone);

  /// Drops a pin. If that was the last of a mapping that is gone, gives what to dispose of.
  [[nodiscard]] static MappedStorage unpin(Mapping &Pinned);

  /// Calls \p Do with every mapping, by address, while no other thread can find, add or erase one.
  /// Those that it then leaves Gone and unpinned are unlisted, and given to the caller.
  std::vector<std::unique_ptr<Mapping>>
  freeze(const std::function<void(std::span<Mapping *const>)> &Do);

private:
  using ShardSet = uint64_t;
  static constexpr unsigned GranuleShift = 18, ShardShift = 6, ShardCount = 1U << ShardShift;

  struct alignas(64) Shard {
    SpinLock Lock;
    /// Null entries at both ends spare the searches their edge cases, and keep the tree's root
    /// allocated while short-lived mappings come and go.
    absl::btree_map<uintptr_t, Mapping *> ByBegin;

    Mapping *find(uintptr_t Begin, size_t Bytes) const;
  };

  static unsigned shardOf(uintptr_t Granule) {
    return (Granule * 0x9e3779b97f4a7c15) >> (64 - ShardShift);
  }
  static ShardSet shardsOf(uintptr_t First, uintptr_t Last);
  static ShardSet shardsOf(const Mapping &Listed);
  template <typename Function> void forEachShard(ShardSet Set, Function &&Do);

  std::array<Shard, ShardCount> Shards;
};

} // namespace ferry
