#include "runtime/mapping/resolver.h"

#include "runtime/mapping/item_report.h"
#include "support/errors.h"

namespace ferry {
namespace {

using Phase = Mapping::Phase;

/// No object lies this low, and none is this large.
constexpr uintptr_t NullPageBytes = 4096, AddressSpaceBytes = uintptr_t{1} << 57;

bool enters(Intent Why) { return Why == Intent::Enter || Why == Intent::EnterIfPresent; }

} // namespace

Error Resolver::resolveAll(Intent Why) {
  // Resolve zero-length items last, so that they see the mappings that later items make.
  bool AnyLookUp = false;
  for (MapItem &Item : Set.Items) {
    if (!Item.isMapped())
      continue;
    if (Item.Bytes && !Item.LookUpOnly)
      FERRY_TRY(resolve(Item, Why));
    else
      AnyLookUp = true;
  }
  if (AnyLookUp)
    for (MapItem &Item : Set.Items)
      if (Item.isMapped() && (!Item.Bytes || Item.LookUpOnly))
        FERRY_TRY(resolve(Item, Item.LookUpOnly ? Intent::Look : Why));
  if (Observers) [[unlikely]]
    reportItems(Set);
  return {};
}

Error Resolver::resolve(MapItem &Item, Intent Why) {
  if (Item.Bytes >= AddressSpaceBytes || Item.Begin + Item.Bytes < Item.Begin) [[unlikely]]
    return failure("{} has an impossible size; check the bounds of the section", describe(Item));

  while (Item.Use == NoUse) {
    Expected<uint32_t> Found = pin(Item.Begin, Item.Bytes, Item, Why);
    if (Found && *Found == NoUse) {
      if (Item.has(map_type::Present) && !Set.SharesMemory)
        return failure("{} has the present modifier, but is not mapped; map it before this "
                       "construct",
                       describe(Item));
      if (Why != Intent::Enter || !Item.Bytes)
        return {};
      Found = create(Item);
    }
    if (!Found)
      return Found.takeError();
    Item.Use = *Found;
  }

  Use &Ours = Set.Touched[Item.Use];
  const Mapping &Map = *Ours.Map;
  if (Item.Bytes && !Map.contains(Item.Begin, Item.Bytes)) [[unlikely]] {
    if (!Item.has(map_type::Implicit) && !Item.LookUpOnly &&
        !(Set.SharesMemory && Map.isShared())) {
      Error Overlap = failure("{} lies only partly in the {} bytes that are mapped at {:#x}; name "
                              "a section of those, or map the whole first",
                              describe(Item), Map.End - Map.Begin, Map.Begin);
      if (enters(Why) || Item.has(map_type::Present))
        return Overlap;
      // Programs that get away with this under other runtimes keep running.
      static std::atomic<bool> Warned{false};
      if (!Warned.exchange(true))
        warn("ignoring an item of an update or an exit: " + Overlap.message());
      Item.Use = NoUse;
      return {};
    }
    // An implicit item means the part of the variable that is present.
    uintptr_t End = std::min(Item.Begin + Item.Bytes, Map.End);
    Item.Begin = std::max(Item.Begin, Map.Begin);
    Item.Bytes = End - Item.Begin;
  }

  if (Why == Intent::Exit) {
    (Item.has(map_type::Hold) ? Ours.Held : Ours.Referenced) = true;
    Ours.Deletes |= Item.has(map_type::Delete);
  }
  Ours.CopiesBack |= Item.has(map_type::From) && Item.Bytes && !Map.isShared();
  return {};
}

Expected<uint32_t> Resolver::pin(uintptr_t Begin, size_t Bytes, const MapItem &Item, Intent Why) {
  for (;;) {
    uint32_t Index = NoUse;
    Mapping *Unusable = nullptr;
    Set.Table->visit(Begin, Bytes, [&](Mapping &Map) __attribute__((always_inline)) {
      std::scoped_lock Guard(Map.Lock);
      if (Map.phase() != Phase::Unloaded && Map.phase() <= Phase::Ready) [[likely]] {
        Index = addUse(Map, Item, Why);
      } else {
        ++Map.Pins;
        Unusable = &Map;
      }
    });
    if (!Unusable) [[likely]]
      return Index;
    Error Result = loadOrWaitOut(*Unusable);
    Set.unpin(*Unusable);
    FERRY_TRY(std::move(Result));
  }
}

[[gnu::always_inline]] inline uint32_t Resolver::addUse(Mapping &Map, const MapItem &Item,
                                                        Intent Why) {
  uint32_t Index = Set.Touched.indexOf(Map);
  if (Index == NoUse) {
    Index = Set.Touched.add(Map, Item.Name);
    ++Map.Pins;
    ++Map.Visits;
    Set.Touched[Index].Outlasts = Map.outlastsRegions();
    if (Map.phase() == Phase::Ready && Map.Pending.done()) {
      // Later users then need not read a cache line that the creator's thread keeps writing.
      Map.Pending = {};
      Set.Touched[Index].Settled = true;
    }
  }
  if (enters(Why)) {
    if (Item.has(map_type::Hold))
      Map.Holds += !std::exchange(Set.Touched[Index].Held, true);
    else
      Map.References += !std::exchange(Set.Touched[Index].Referenced, true);
  }
  return Index;
}

Error Resolver::loadOrWaitOut(Mapping &Map) {
  std::unique_lock Guard(Map.Lock);
  if (Map.phase() == Phase::Unloaded) {
    Mapping::Extras &More = *Map.More;
    Guard.unlock();
    Expected<void *> Address = More.Owner->deviceAddress(*Set.On, *More.Variable);
    Guard.lock();
    if (Address && Map.phase() == Phase::Unloaded)
      Map.markLoaded(reinterpret_cast<uintptr_t>(*Address));
    return Address.takeError();
  }
  if (Map.phase() <= Phase::Ready)
    return {};

  // Its data must reach the host before the range is mapped again. The construct that removes it
  // may be deferred, and wait for this very thread to poll it. So remove it here.
  Guard.unlock();
  Map.await(Phase::Draining);
  Guard.lock();
  Ticket CopyBack = Map.Pending;
  Guard.unlock();
  FERRY_TRY(CopyBack.wait());
  Guard.lock();
  Map.markGone();
  Guard.unlock();
  Set.Table->erase(Map);
  return {};
}

Expected<uint32_t> Resolver::create(const MapItem &Item) {
  if (Item.Begin < NullPageBytes)
    return failure("{} is a section of a null pointer; allocate it first, or give it no length",
                   describe(Item));
  auto Fresh = std::make_unique<Mapping>(Item.Begin, Item.Bytes, Item.objectBase(), Phase::Filling);
  FERRY_TRY(Storage.provide(*Fresh, Item));
  bool Holds = Item.has(map_type::Hold);
  Fresh->Name = Item.Name;
  Fresh->Pins = 1;
  (Holds ? Fresh->Holds : Fresh->References) = 1;

  Mapping *Listed = Set.Table->insert(Fresh);
  if (!Listed) {
    if (Fresh->Storage.Address)
      dispose(*Set.On, Fresh->storage());
    return NoUse;
  }
  Storage.noteListed(*Listed);
  uint32_t Index = Set.Touched.add(*Listed, Item.Name);
  Use &Ours = Set.Touched[Index];
  Ours.Created = Ours.Settled = true;
  (Holds ? Ours.Held : Ours.Referenced) = true;
  (void)Set.announce(DataEvent::Mapped, *Listed, Item.Begin, Item.Bytes, Item.Name);
  return Index;
}

Error Resolver::orderAfterOthers(Phase Reached) {
  for (Use &Ours : Set.Touched) {
    if (Ours.Settled) [[likely]]
      continue;
    // Its creator may be waiting for memory.
    Set.On->IsStalled = true;
    Ours.Map->await(Reached);
    Set.On->IsStalled = false;
    std::unique_lock Guard(Ours.Map->Lock);
    Ticket CopyIn = Ours.Map->Pending;
    Ours.Settled = Ours.Map->phase() >= Phase::Ready;
    Guard.unlock();
    FERRY_TRY(Set.On->orderAfter(CopyIn));
  }
  return {};
}

} // namespace ferry
