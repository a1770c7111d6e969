// Exit from a data environment: counts, copies back and removal.
#include "runtime/mapping/construct.h"
#include "support/errors.h"

namespace ferry {

using Phase = Mapping::Phase;
using namespace map_type;

// Whether a target region is a mapping's last user is known only when its kernel has finished.
// Waiting for that and then for the copy would double the latency, so small items that look set
// to come back are fetched behind the kernel, and used if the guess holds.
Error Construct::fetchAhead() {
  for (Use &Ours : Touched) {
    if (!Ours.CopiesBack)
      continue;
    Mapping &Map = *Ours.Map;
    std::scoped_lock Guard(Map.Lock);
    Ours.WasAlone = !Map.Permanent && Map.Pins == 1 && Map.References == Ours.Referenced &&
                    Map.Holds == Ours.Held;
    Ours.VisitsWhenAlone = Map.Visits;
  }
  for (MapItem &Item : Items) {
    if (!Item.has(From) || !Item.isMapped() || Item.Use == NoUse || !Item.Bytes ||
        !On->stages(Item.Bytes) || !Touched[Item.Use].CopiesBack ||
        !(Item.has(Always) || Touched[Item.Use].WasAlone))
      continue;
    auto *Device = reinterpret_cast<void *>(Touched[Item.Use].Map->translate(Item.Begin));
    if (Small.holds(Device)) {
      Small.want(Device, Item.Bytes);
      Item.Temporary.Address = static_cast<std::byte *>(Device);
      continue;
    }
    Expected<Block> Fetched = On->fetch(Device, Item.Bytes);
    if (!Fetched)
      return Fetched.takeError().context("copying back " + describe(Item));
    Item.Temporary = *Fetched;
    HasTemporaries = true;
  }
  if (Error Failure = Small.fetch(*On)) [[unlikely]]
    return std::move(Failure).context("copying back the small items");
  return {};
}

void Construct::lowerCounts(Use &Ours) {
  Mapping &Map = *Ours.Map;
  std::scoped_lock Guard(Map.Lock);
  Ours.Lost = Map.phase() != Phase::Ready;
  if (Ours.Lost)
    return;
  Ours.WasAlone &= Map.Visits == Ours.VisitsWhenAlone;
  if (Ours.Deletes)
    Map.References = 0;
  Map.References -= Ours.Referenced && Map.References;
  Map.Holds -= Ours.Held && Map.Holds;
  Ours.Last = !Map.Permanent && !Map.References && !Map.Holds;
  if (Ours.Last) {
    Map.enter(Ours.CopiesBack ? Phase::Leaving : Phase::Gone);
  } else if (!Ours.CopiesBack || !(AllTypes & Always)) {
    --Map.Pins;
    Ours.Map = nullptr;
  }
}

// All counts settle before any copy, so the order of the clauses does not matter.
Error Construct::release() {
  bool AnyLeft = false;
  for (Use &Ours : Touched) {
    lowerCounts(Ours);
    AnyLeft |= Ours.Map != nullptr;
  }
  if (!AnyLeft)
    return {};

  for (const MapItem &Item : Items) {
    if (!Item.has(From) || !Item.isMapped() || Item.Use == NoUse)
      continue;
    const Use &Ours = Touched[Item.Use];
    if (Ours.Lost || !Ours.CopiesBack || !(Ours.Last || Item.has(Always)))
      continue;
    if (Item.Temporary.Address && (Ours.WasAlone || !Ours.Last))
      unpackFetched(Item);
    else
      FERRY_TRY(copyOut(Item));
  }

  Ticket CopiesBack = On->tail();
  for (Use &Ours : Touched) {
    if (!Ours.Last)
      continue;
    if (!Ours.CopiesBack || CopiesBack.done()) {
      remove(Ours);
    } else {
      std::scoped_lock Guard(Ours.Map->Lock);
      Ours.Map->Pending = CopiesBack;
      Ours.Map->enter(Phase::Draining);
    }
  }
  return {};
}

void Construct::remove(Use &Ours) {
  Mapping &Map = *Ours.Map;
  if (Map.phase() != Phase::Gone) {
    std::scoped_lock Guard(Map.Lock);
    Map.enter(Phase::Gone);
  }
  Table->erase(Map);
  (void)announce(DataEvent::Unmapped, Map, Map.Begin, Map.End - Map.Begin, Ours.Name);
  Ours.Last = false;
}

void Construct::letGo() {
  for (Use &Ours : Touched) {
    if (Ours.Last)
      remove(Ours);
    if (Ours.Map)
      unpin(*std::exchange(Ours.Map, nullptr));
  }
  Small.close(*On);
  if (!HasTemporaries)
    return;
  for (const MapItem &Item : Items) {
    if (!Item.Temporary.Bytes)
      continue;
    if (Item.has(Private))
      On->free(Item.Temporary);
    else
      On->freePinned(Item.Temporary);
  }
}

} // namespace ferry
