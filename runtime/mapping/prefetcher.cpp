#include "runtime/mapping/prefetcher.h"

#include "runtime/mapping/item_report.h"
#include "support/errors.h"

namespace ferry {
namespace {

std::optional<uint32_t> visitsIfAlone(const Use &Ours) {
  if (Ours.Outlasts)
    return std::nullopt;
  Mapping &Map = *Ours.Map;
  std::scoped_lock Guard(Map.Lock);
  const bool IsAlone = !Map.Permanent && Map.Pins == 1 && Map.References == Ours.Referenced &&
                       Map.Holds == Ours.Held;
  return IsAlone ? std::optional(Map.Visits) : std::nullopt;
}

} // namespace

Error Prefetcher::fetch() {
  for (const MapItem &Item : Set.Items) {
    if (!Item.has(map_type::From) || !Item.isMapped() || Item.Use == NoUse || !Item.Bytes ||
        Item.Strides || !Set.On->stages(Item.Bytes) || !Set.Touched[Item.Use].CopiesBack)
      continue;
    Fetched Next{&Item, visitsIfAlone(Set.Touched[Item.Use]),
                 reinterpret_cast<std::byte *>(Set.mappingOf(Item).translate(Item.Begin))};
    if (!Next.VisitsWhenAlone && !Item.has(map_type::Always))
      continue;
    if (Set.Small.holds(Next.Device)) {
      Set.Small.want(Next.Device, Item.Bytes);
    } else {
      Expected<Block> Pinned = Set.On->fetch(Next.Device, Item.Bytes);
      if (!Pinned)
        return Pinned.takeError().context("copying back " + describe(Item));
      Next.Pinned = *Pinned;
    }
    Copies.push_back(Next);
  }
  if (Error Failure = Set.Small.fetch(*Set.On)) [[unlikely]]
    return std::move(Failure).context("copying back the small items");
  return {};
}

const std::byte *Prefetcher::copyOf(const MapItem &Item) const {
  auto Found = std::ranges::lower_bound(Copies, &Item, {}, &Fetched::Item);
  if (Found == Copies.end() || Found->Item != &Item)
    return nullptr;
  // The last user must also bring back what other constructs have written since.
  const Use &Ours = Set.Touched[Item.Use];
  if (Ours.Last && Found->VisitsWhenAlone != Ours.VisitsAtRelease)
    return nullptr;
  return Found->Pinned.Address ? Found->Pinned.Address : Set.Small.fetched(Found->Device);
}

} // namespace ferry
