#include "runtime/mapping/present_table.h"

namespace ferry {

PresentTable::PresentTable() {
  for (Shard &Part : Shards)
    Part.ByBegin = {{0, nullptr}, {UINTPTR_MAX, nullptr}};
}

Mapping *PresentTable::Shard::find(uintptr_t Begin, size_t Bytes) const {
  if (Begin == UINTPTR_MAX) [[unlikely]]
    return nullptr;
  auto Next = ByBegin.upper_bound(Begin);
  Mapping *Above = Next->second, *Below = std::prev(Next)->second;
  if (Below && Begin < Below->End)
    return Below;
  return Above && Next->first - Begin < Bytes ? Above : nullptr;
}

PresentTable::ShardSet PresentTable::shardsOf(uintptr_t First, uintptr_t Last) {
  constexpr ShardSet All = ~ShardSet{0};
  ShardSet Set = 0;
  // The hash spreads neighbours evenly, so a long range soon has them all.
  for (uintptr_t Granule = First >> GranuleShift; Granule <= Last >> GranuleShift && Set != All;
       ++Granule)
    Set |= ShardSet{1} << shardOf(Granule);
  return Set;
}

PresentTable::ShardSet PresentTable::shardsOf(const Mapping &Listed) {
  return shardsOf(Listed.Begin, Listed.End - 1);
}

bool PresentTable::visitOtherShards(uintptr_t Begin, size_t Bytes, const AnyVisitor &Visit) {
  const ShardSet Home = ShardSet{1} << shardOf(Begin >> GranuleShift);
  for (ShardSet Rest = shardsOf(Begin, Begin + Bytes - 1) & ~Home; Rest; Rest &= Rest - 1) {
    Shard &Part = Shards[std::countr_zero(Rest)];
    std::scoped_lock Guard(Part.Lock);
    if (Mapping *Found = Part.find(Begin, Bytes)) {
      Visit(*Found);
      return true;
    }
  }
  return false;
}

bool PresentTable::visitByExtendedRange(uintptr_t Pointer, const AnyVisitor &Visit) {
  // The mapping may go between the two steps, and its gap then follows at once.
  for (Backoff Wait;; Wait.pause()) {
    const std::optional<uintptr_t> Inside = endOfGapAround(Pointer);
    if (!Inside)
      return false;
    Shard &Part = Shards[shardOf(*Inside >> GranuleShift)];
    std::scoped_lock Guard(Part.Lock);
    if (Mapping *Map = Part.find(*Inside, 0); Map && std::min(Map->Base, Map->Begin) <= Pointer &&
                                              Pointer <= std::max(Map->Base, Map->End - 1)) {
      Visit(*Map);
      return true;
    }
  }
}

std::optional<uintptr_t> PresentTable::endOfGapAround(uintptr_t Pointer) {
  const std::optional<ExtendedRanges::Gap> Below = GapsBelow.find(Pointer);
  if (const auto Above = GapsAbove.find(~Pointer);
      Above && (!Below || ~Pointer - Above->Base < Pointer - Below->Base))
    return ~Above->End;
  return Below ? std::optional(Below->End) : std::nullopt;
}

void PresentTable::changeGap(const Mapping &Listed,
                             void (ExtendedRanges::*Change)(ExtendedRanges::Gap)) {
  if (Listed.Base < Listed.Begin)
    (GapsBelow.*Change)({Listed.Base, Listed.Begin});
  else if (Listed.Base >= Listed.End)
    (GapsAbove.*Change)({~Listed.Base, ~(Listed.End - 1)});
}

template <typename Function> void PresentTable::forEachShard(ShardSet Set, Function &&Do) {
  for (; Set; Set &= Set - 1)
    Do(Shards[std::countr_zero(Set)]);
}

Mapping *PresentTable::insert(std::unique_ptr<Mapping> &Fresh) {
  ShardSet Set = shardsOf(*Fresh);
  bool Overlaps = false;
  forEachShard(Set, [&](Shard &Part) {
    Part.Lock.lock();
    Overlaps |= Part.find(Fresh->Begin, Fresh->End - Fresh->Begin) != nullptr;
  });
  Mapping *Listed = Overlaps ? nullptr : Fresh.release();
  // Every shard has it before any is unlocked, or an early erase could miss one.
  if (Listed) {
    forEachShard(Set, [&](Shard &Part) { Part.ByBegin.emplace(Listed->Begin, Listed); });
    changeGap(*Listed, &ExtendedRanges::add);
  }
  forEachShard(Set, [](Shard &Part) { Part.Lock.unlock(); });
  return Listed;
}

void PresentTable::erase(Mapping &Gone) {
  forEachShard(shardsOf(Gone), [&](Shard &Part) {
    std::scoped_lock Guard(Part.Lock);
    auto Found = Part.ByBegin.find(Gone.Begin);
    if (Found == Part.ByBegin.end() || Found->second != &Gone)
      return;
    Part.ByBegin.erase(Found);
    if (&Part == &Shards[shardOf(Gone.Begin >> GranuleShift)])
      changeGap(Gone, &ExtendedRanges::remove);
  });
}

std::vector<std::unique_ptr<Mapping>>
PresentTable::freeze(const std::function<void(std::span<Mapping *const>)> &Do) {
  std::vector<Mapping *> All;
  for (Shard &Part : Shards) {
    Part.Lock.lock();
    for (auto [Begin, Listed] : Part.ByBegin)
      if (Listed)
        All.push_back(Listed);
  }
  std::ranges::sort(All, {}, &Mapping::Begin);
  All.erase(std::ranges::unique(All).begin(), All.end());
  Do(All);

  std::vector<std::unique_ptr<Mapping>> Unlisted;
  for (Mapping *Map : All) {
    if (std::scoped_lock Guard(Map->Lock); Map->Pins || Map->phase() != Mapping::Phase::Gone)
      continue;
    forEachShard(shardsOf(*Map), [&](Shard &Part) { Part.ByBegin.erase(Map->Begin); });
    changeGap(*Map, &ExtendedRanges::remove);
    Unlisted.emplace_back(Map);
  }
  for (Shard &Part : Shards)
    Part.Lock.unlock();
  return Unlisted;
}

MappedStorage PresentTable::unpin(Mapping &Pinned) {
  if (std::scoped_lock Guard(Pinned.Lock); --Pinned.Pins || Pinned.phase() != Mapping::Phase::Gone)
    return {};
  return std::unique_ptr<Mapping>(&Pinned)->storage();
}

} // namespace ferry
