// Finds the mapping that a pointer belongs to although it points outside the mapped storage.
#pragma once

#include "support/spin_lock.h"

#include <absl/container/btree_set.h>
#include <array>
#include <optional>

namespace ferry {

/// OpenMP extends the range of `p[500:10]` down to `p`. This holds such gaps: address ranges that
/// may be long, and may overlap. A gap is listed once, by the class of its length and where it
/// starts, so a search looks at two places for each class that is in use.
/// Threads: any. It takes no other lock while it holds one of its own.
class ExtendedRanges {
public:
  /// From Base up to End, which is not included.
  struct Gap {
    uintptr_t Base, End;
  };

  void add(Gap New);
  void remove(Gap Old);
  /// Of the gaps that hold \p Pointer, one that starts nearest to it.
  std::optional<Gap> find(uintptr_t Pointer) {
    const uint32_t Classes = UsedClasses.load(std::memory_order_acquire);
    return Classes ? search(Pointer, Classes) : std::nullopt;
  }

private:
  struct Key {
    unsigned Class;
    uintptr_t Base, End;
    auto operator<=>(const Key &) const = default;
  };
  struct alignas(64) Shard {
    SpinLock Lock;
    /// Lets a search pass by without the lock.
    std::atomic<bool> IsEmpty{true};
    absl::btree_multiset<Key> Gaps;

    /// Looks at the gaps of \p Class that start from \p Lowest to \p Pointer.
    std::optional<Gap> find(unsigned Class, uintptr_t Lowest, uintptr_t Pointer);
  };

  Shard &shardOf(unsigned Class, uintptr_t Base);
  std::optional<Gap> search(uintptr_t Pointer, uint32_t Classes);

  /// A bit for each class that has ever had a gap.
  std::atomic<uint32_t> UsedClasses{0};
  std::array<Shard, 64> Shards;
};

} // namespace ferry
