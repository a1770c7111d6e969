// The mappings of one device, by host address.
#pragma once

#include "runtime/mapping/extended_ranges.h"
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
    {
      Shard &Home = Shards[shardOf(Begin >> GranuleShift)];
      std::scoped_lock Guard(Home.Lock);
      if (Mapping *Found = Home.find(Begin, Bytes)) {
        Visit(*Found);
        return true;
      }
    }
    // Most ranges lie in one granule.
    if (Bytes && (Begin ^ (Begin + Bytes - 1)) >> GranuleShift == 0)
      return false;
    return Bytes ? visitOtherShards(Begin, Bytes, std::ref(Visit))
                 : visitByExtendedRange(Begin, std::ref(Visit));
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

  /// It holds a std::ref, so making one allocates nothing.
  using AnyVisitor = std::function<void(Mapping &)>;
  bool visitOtherShards(uintptr_t Begin, size_t Bytes, const AnyVisitor &Visit);
  bool visitByExtendedRange(uintptr_t Pointer, const AnyVisitor &Visit);
  /// An address in a mapping whose extended range holds \p Pointer.
  std::optional<uintptr_t> endOfGapAround(uintptr_t Pointer);
  /// Calls \p Change for the gap between the mapping and its base, if there is one. The caller has
  /// locked the shard of the mapping's first byte.
  void changeGap(const Mapping &Listed, void (ExtendedRanges::*Change)(ExtendedRanges::Gap));

  std::array<Shard, ShardCount> Shards;
  /// The second is for a base above its mapping, as of `p[-10:5]`, and has every address inverted.
  ExtendedRanges GapsBelow, GapsAbove;
};

} // namespace ferry
