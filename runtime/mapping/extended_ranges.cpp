#include "runtime/mapping/extended_ranges.h"

#include <bit>
#include <mutex>

namespace ferry {
namespace {

/// Each class has gaps up to sixteen times as long as the one before.
constexpr unsigned ClassShift = 4;

unsigned classOf(ExtendedRanges::Gap Of) {
  return (std::bit_width(Of.End - Of.Base) - 1) / ClassShift;
}

uintptr_t longestOf(unsigned Class) { return UINTPTR_MAX >> (64 - (Class + 1) * ClassShift); }

} // namespace

ExtendedRanges::Shard &ExtendedRanges::shardOf(unsigned Class, uintptr_t Base) {
  constexpr uintptr_t SmallestCell = 256 << 10;
  const uintptr_t Cell = Base | longestOf(Class) | (SmallestCell - 1);
  return Shards[((std::rotr(Cell, 18) + Class) * 0x9e3779b97f4a7c15) >> 58];
}

void ExtendedRanges::add(Gap New) {
  const unsigned Class = classOf(New);
  if (!(UsedClasses.load(std::memory_order_acquire) & 1U << Class))
    UsedClasses |= 1U << Class;
  Shard &Part = shardOf(Class, New.Base);
  std::scoped_lock Guard(Part.Lock);
  // An entry of no class keeps the tree's root allocated while short-lived gaps come and go.
  if (Part.Gaps.empty())
    Part.Gaps.insert({UINT32_MAX, 0, 0});
  Part.Gaps.insert({Class, New.Base, New.End});
  Part.IsEmpty.store(false, std::memory_order_release);
}

void ExtendedRanges::remove(Gap Old) {
  const unsigned Class = classOf(Old);
  Shard &Part = shardOf(Class, Old.Base);
  std::scoped_lock Guard(Part.Lock);
  Part.Gaps.erase(Part.Gaps.lower_bound({Class, Old.Base, Old.End}));
  Part.IsEmpty.store(Part.Gaps.size() == 1, std::memory_order_release);
}

std::optional<ExtendedRanges::Gap> ExtendedRanges::Shard::find(unsigned Class, uintptr_t Lowest,
                                                               uintptr_t Pointer) {
  if (IsEmpty.load(std::memory_order_acquire))
    return std::nullopt;
  std::scoped_lock Guard(Lock);
  // Each round looks at the longest gap of one base, and then goes to the next base below.
  for (auto After = Gaps.upper_bound({Class, Pointer, UINTPTR_MAX}); After != Gaps.begin();) {
    const Key Longest = *std::prev(After);
    if (Longest.Class != Class || Longest.Base < Lowest)
      break;
    if (Longest.End > Pointer)
      return Gap{Longest.Base, Gaps.upper_bound({Class, Longest.Base, Pointer})->End};
    After = Gaps.lower_bound({Class, Longest.Base, 0});
  }
  return std::nullopt;
}

std::optional<ExtendedRanges::Gap> ExtendedRanges::search(uintptr_t Pointer, uint32_t Classes) {
  std::optional<Gap> Best;
  for (; Classes && !(Best && Best->Base == Pointer); Classes &= Classes - 1) {
    const unsigned Class = std::countr_zero(Classes);
    const uintptr_t Lowest = Pointer - std::min(Pointer, longestOf(Class));
    Shard &Near = shardOf(Class, Pointer), &Far = shardOf(Class, Lowest);
    std::optional<Gap> Found = Near.find(Class, Lowest, Pointer);
    if (!Found && &Far != &Near)
      Found = Far.find(Class, Lowest, Pointer);
    if (Found && (!Best || Found->Base > Best->Base))
      Best = Found;
  }
  return Best;
}

} // namespace ferry
