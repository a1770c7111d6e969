#include "runtime/mapping/construct.h"

#include "runtime/mapping/item_copies.h"
#include "runtime/mapping/shared_memory.h"
#include "support/errors.h"
#include "support/loaded_file.h"

namespace ferry {
namespace {

using Phase = Mapping::Phase;
using namespace map_type;

} // namespace

void Construct::begin(PresentTable &Mappings, Stream &Queue) {
  Set.Table = &Mappings;
  Set.On = &Queue;
  Set.AllTypes = 0;
  Set.Carried.clear();
  Pending = {};
  ReleasesAfterKernel = WritesForOthers = false;
  Set.SharesMemory = sharesHostMemory(Queue.device());
}

void Construct::add(const MapItem &Item) {
  // A pointer that is not part of a mapped struct needs storage of its own to be attached in.
  if (Item.has(PointerAndObject) && !Item.has(MemberOf | Literal))
    Set.Items.push_back({Item.Base, Item.Base, sizeof(void *), Item.Type & Hold, Item.Name,
                         Item.Argument, Item.LookUpOnly});
  Set.Items.push_back(Item);
  Set.AllTypes |= Item.Type;
}

void Construct::addStrided(MapItem Item, Pattern Pieces, KernelRef Mover) {
  Item.Bytes = Pieces.spanBytes();
  if (Pieces.Axes.empty())
    return add(Item);
  bool IsSpread = false;
  Set.Table->visit(Item.Begin, Item.Bytes,
                   [&](const Mapping &Map) { IsSpread = !Map.contains(Item.Begin, Item.Bytes); });
  if (!IsSpread && Item.Bytes == Pieces.pieces() * Pieces.PieceBytes)
    return add(Item);
  if (!IsSpread) {
    Set.Strided.push_back({std::move(Pieces), std::move(Mover)});
    Item.Strides = Set.Strided.size();
    return add(Item);
  }
  // The pieces may be mapped one by one, as the rows of a matrix often are.
  MapItem Piece = Item;
  Piece.Bytes = Pieces.PieceBytes;
  Pieces.forEach(0, Pieces.pieces(), [&](size_t Offset) {
    Piece.Begin = Item.Begin + Offset;
    add(Piece);
    Piece.Type &= ~(KernelParameter | ReturnsAddress);
  });
}

bool Construct::takesFastAtomics(const MapItem &Item) {
  if (Item.has(Private))
    return !Item.has(Attach);
  const Mapping *Map = Item.Use == NoUse ? nullptr : &Set.mappingOf(Item);
  if (Map && Map->Storage.Address)
    return true;
  const uintptr_t Address = Map ? Map->DeviceBegin : deviceBase(Item);
  return Set.On->device().native().takesFastAtomics(reinterpret_cast<void *>(Address));
}

Error Construct::enterRegion(std::unique_lock<std::mutex> *Turn) {
  if (Set.Items.empty() && !Turn)
    return {};
  // On shared memory, a mapping that ends with the region matters only if a pointer is
  // attached.
  const bool NeedsNoMappings =
      Set.SharesMemory && !(Set.AllTypes & (PointerAndObject | Attach | Close));
  Storage.useLayout(Set.On->device().packs() ? Layout::Packed : Layout::Apart);
  FERRY_TRY(enter(NeedsNoMappings ? Intent::EnterIfPresent : Intent::Enter, Turn));
  ReleasesAfterKernel = true;
  return {};
}

Error Construct::followKernel() {
  if ((Set.AllTypes & From) && !Set.On->tail().done() && !Observers.wantSeparateCopies())
    FERRY_TRY(Ahead.fetch());
  Pending = Set.On->tail();
  return {};
}

Error Construct::enterData(std::unique_lock<std::mutex> *Turn) {
  Storage.useLayout(Set.On->device().packs() ? Layout::Neighbouring : Layout::Apart);
  FERRY_TRY(enter(Intent::Enter, Turn));
  for (const Use &Ours : Set.Touched) {
    std::scoped_lock Guard(Ours.Map->Lock);
    Ours.Map->DataReferences += Ours.Referenced + Ours.Held;
  }
  Pending = Set.On->tail();
  return {};
}

Error Construct::exitData() {
  FERRY_TRY(Finder.resolveAll(Intent::Exit));
  FERRY_TRY(Finder.orderAfterOthers(Phase::Ready));
  FERRY_TRY(release(/*OfDataConstruct=*/true));
  Pending = Set.On->tail();
  return {};
}

Error Construct::update() {
  FERRY_TRY(lookUp());
  for (const MapItem &Item : Set.Items) {
    if (Item.Use == NoUse)
      continue;
    if (Item.has(map_type::From))
      FERRY_TRY(copyOut(Set, Item));
    else if (Item.has(map_type::To))
      FERRY_TRY(copyIn(Set, Item));
  }
  Pending = Set.On->tail();
  return {};
}

Error Construct::lookUp() {
  FERRY_TRY(Finder.resolveAll(Intent::Look));
  FERRY_TRY(Finder.orderAfterOthers(Phase::Ready));
  Pending = Set.On->tail();
  return {};
}

Expected<bool> Construct::advance() {
  if (std::exchange(ReleasesAfterKernel, false)) {
    uint64_t Before = Set.On->tail().Sequence;
    FERRY_TRY(release(/*OfDataConstruct=*/false));
    if (Set.On->tail().Sequence != Before) {
      Pending = Set.On->tail();
      return false;
    }
  }
  close();
  Set.On->collect();
  return true;
}

Error Construct::allocate(Intent Why) {
  FERRY_TRY(Finder.resolveAll(Why));
  if (!(Set.AllTypes & Private))
    return {};
  for (MapItem &Item : Set.Items)
    if (Item.has(Private) && !Item.IsCarried) {
      Expected<uintptr_t> Device = Storage.allocate(Item, Item.PrivateStorage);
      if (!Device)
        return Device.takeError();
      Item.PrivateCopy = *Device;
    }
  return {};
}

Error Construct::enter(Intent Why, std::unique_lock<std::mutex> *Turn) {
  FERRY_TRY(allocate(Why));
  if (Turn) [[unlikely]]
    Turn->unlock();
  Set.Neighbours.findRuns();
  bool SetsPointers = Set.AllTypes & (PointerAndObject | Attach);
  if (SetsPointers)
    FERRY_TRY(Pointers.findPointers(Finder));

  for (const MapItem &Item : Set.Items)
    if (Item.has(To) && Item.isMapped() && Item.Use != NoUse && Set.Touched[Item.Use].Created) {
      WritesForOthers = true;
      FERRY_TRY(fill(Set, Item));
    }

  if (Set.AllTypes & Private) {
    for (MapItem &Item : Set.Items)
      if (Item.has(Private))
        FERRY_TRY(fillPrivate(Item));
    FERRY_TRY(Pointers.patchCaptures());
  }

  // A construct waits for a phase only once its own mappings have reached it, so two that each
  // created what the other needs cannot deadlock.
  if (SetsPointers) {
    if (!std::ranges::all_of(Set.Touched, &Use::Settled)) {
      FERRY_TRY(publishCreated(&Mapping::markFilled));
      FERRY_TRY(Finder.orderAfterOthers(Phase::Filled));
    }
    const uint64_t Before = Set.On->tail().Sequence;
    FERRY_TRY(Pointers.attachAll());
    WritesForOthers |= Set.On->tail().Sequence != Before;
  }
  FERRY_TRY(publishCreated(&Mapping::markReady));
  FERRY_TRY(Finder.orderAfterOthers(Phase::Ready));

  if (Set.AllTypes & Always)
    for (const MapItem &Item : Set.Items)
      if (Item.isMapped() && Item.has(To) && Item.has(Always) && Item.Use != NoUse &&
          !Set.Touched[Item.Use].Created)
        FERRY_TRY(copyIn(Set, Item));
  return {};
}

Error Construct::fillPrivate(MapItem &Item) {
  if (Item.has(Attach))
    return Pointers.writePointer(Item.PrivateCopy, Item);
  if (!Item.has(To) || !Item.Bytes)
    return {};
  return Set.write(reinterpret_cast<void *>(Item.PrivateCopy), reinterpret_cast<void *>(Item.Begin),
                   Item.Bytes);
}

Error Construct::publishCreated(void (Mapping::*Mark)(Ticket)) {
  if (Error Failure = Set.flushWrites()) [[unlikely]]
    return std::move(Failure).context("copying in the small items");
  for (Use &Ours : Set.Touched)
    if (Ours.Created) {
      std::scoped_lock Guard(Ours.Map->Lock);
      (Ours.Map->*Mark)(Set.On->tail());
    }
  return {};
}

void Construct::lowerCounts(Use &Ours, bool OfDataConstruct) {
  Mapping &Map = *Ours.Map;
  std::scoped_lock Guard(Map.Lock);
  Ours.Lost = Map.phase() != Phase::Ready;
  if (Ours.Lost)
    return;
  Ours.VisitsAtRelease = Map.Visits;
  if (Ours.Deletes)
    Map.References = 0;
  Map.References -= Ours.Referenced && Map.References;
  Map.Holds -= Ours.Held && Map.Holds;
  if (OfDataConstruct) {
    const uint32_t Dropped = Ours.Deletes ? UINT32_MAX : Ours.Referenced + Ours.Held;
    Map.DataReferences -= std::min(Map.DataReferences, Dropped);
  }
  Ours.Last = !Map.Permanent && !Map.References && !Map.Holds;
  if (Ours.Last && Ours.CopiesBack) {
    Map.markLeaving();
  } else if (Ours.Last) {
    Map.markGone();
  } else if (!Ours.CopiesBack || !(Set.AllTypes & Always)) {
    --Map.Pins;
    Ours.Map = nullptr;
  }
}

// All counts settle before any copy, so the order of the clauses does not matter.
Error Construct::release(bool OfDataConstruct) {
  bool AnyLeft = false;
  for (Use &Ours : Set.Touched) {
    lowerCounts(Ours, OfDataConstruct);
    AnyLeft |= Ours.Map != nullptr;
  }
  if (!AnyLeft)
    return {};

  for (const MapItem &Item : Set.Items) {
    if (!Item.has(From) || !Item.isMapped() || Item.Use == NoUse)
      continue;
    const Use &Ours = Set.Touched[Item.Use];
    if (Ours.Lost || !Ours.CopiesBack || !(Ours.Last || Item.has(Always)))
      continue;
    // A region maps a `const` table both ways by default, and cannot have changed it.
    if (isReadOnly(Item.Begin))
      continue;
    if (const std::byte *Fetched = Ahead.copyOf(Item))
      copyOutOf(Fetched, Set, Item);
    else
      FERRY_TRY(copyOut(Set, Item));
  }

  Ticket CopiesBack = Set.On->tail();
  for (Use &Ours : Set.Touched) {
    if (!Ours.Last)
      continue;
    if (!Ours.CopiesBack || CopiesBack.done()) {
      remove(Ours);
    } else {
      std::scoped_lock Guard(Ours.Map->Lock);
      Ours.Map->markDraining(CopiesBack);
    }
  }
  return {};
}

void Construct::remove(Use &Ours) {
  Mapping &Map = *Ours.Map;
  if (Map.phase() != Phase::Gone) {
    std::scoped_lock Guard(Map.Lock);
    Map.markGone();
  }
  Set.Table->erase(Map);
  (void)Set.announce(DataEvent::Unmapped, Map, Map.Begin, Map.End - Map.Begin, Ours.Name);
  Ours.Last = false;
}

void Construct::close() {
  if (Set.Items.empty())
    return;
  for (Use &Ours : Set.Touched) {
    if (Ours.Last)
      remove(Ours);
    if (Ours.Map)
      Set.unpin(*std::exchange(Ours.Map, nullptr));
  }
  Set.Small.close(*Set.On);
  Ahead.close();
  if (Set.AllTypes & Private)
    for (const MapItem &Item : Set.Items)
      if (Item.PrivateStorage.Bytes)
        Set.On->free(Item.PrivateStorage);
  Pointers.close();
  Set.Neighbours.clear();
  Set.Touched.clear();
  clearScratch(Set.Strided);
  clearScratch(Set.Items);
}

} // namespace ferry
