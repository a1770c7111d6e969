// Finding, creating and pinning the mappings of a construct's items.
#include "runtime/mapping/construct.h"
#include "runtime/mapping/host_locks.h"
#include "support/errors.h"

namespace ferry {
namespace {

using Phase = Mapping::Phase;

/// No object lies this low, and none is this large.
constexpr uintptr_t NullPageBytes = 4096, AddressSpaceBytes = uintptr_t{1} << 57;
/// The widest vector. Code may rely on a section being aligned as its base is, up to this.
constexpr uintptr_t WidestAlignment = 64;

size_t paddingOf(const MapItem &Item) {
  if (Item.has(map_type::Attach))
    return 0;
  uintptr_t Base = Item.objectBase() | WidestAlignment;
  return Item.Begin & ((Base & -Base) - 1);
}

size_t storageBytes(const MapItem &Item) {
  return paddingOf(Item) + std::max<size_t>(Item.Bytes, 1);
}

} // namespace

Error Construct::resolveAll(Intent Why) {
  // An empty item finds what the others map, wherever it stands among them.
  bool AnyLookUp = false;
  for (MapItem &Item : Items) {
    if (!Item.isMapped())
      continue;
    if (Item.Bytes && !Item.LookUpOnly)
      FERRY_TRY(resolve(Item, Why));
    else
      AnyLookUp = true;
  }
  if (AnyLookUp)
    for (MapItem &Item : Items)
      if (Item.isMapped() && (!Item.Bytes || Item.LookUpOnly))
        FERRY_TRY(resolve(Item, Item.LookUpOnly ? Intent::Look : Why));
  if (Observers) [[unlikely]]
    reportItems();
  return {};
}

Error Construct::resolve(MapItem &Item, Intent Why) {
  if (Item.Bytes >= AddressSpaceBytes || Item.Begin + Item.Bytes < Item.Begin) [[unlikely]]
    return failure("{} has an impossible size; check the bounds of the section", describe(Item));

  while (Item.Use == NoUse) {
    Expected<uint32_t> Found = pin(Item.Begin, Item.Bytes, Item, Why);
    if (Found && *Found == NoUse) {
      if (Item.has(map_type::Present) && !SharesMemory)
        return failure("{} has the present modifier, but is not mapped; map it before this "
                       "construct",
                       describe(Item));
      if (Why != Intent::Enter || !Item.Bytes || ListsNothing)
        return {};
      Found = create(Item); // Gives NoUse if another thread got there first.
    }
    if (!Found)
      return Found.takeError();
    Item.Use = *Found;
  }

  Use &Ours = Touched[Item.Use];
  const Mapping &Map = *Ours.Map;
  if (Item.Bytes && !Map.contains(Item.Begin, Item.Bytes)) [[unlikely]] {
    if (!Item.has(map_type::Implicit) && !Item.LookUpOnly && !(SharesMemory && Map.isShared())) {
      Error Overlap = failure("{} lies only partly in the {} bytes that are mapped at {:#x}; name "
                              "a section of those, or map the whole first",
                              describe(Item), Map.End - Map.Begin, Map.Begin);
      if (Why == Intent::Enter || Item.has(map_type::Present))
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

Expected<uint32_t> Construct::pin(uintptr_t Begin, size_t Bytes, const MapItem &Item, Intent Why) {
  for (;;) {
    uint32_t Index = NoUse;
    Mapping *Obstacle = nullptr;
    Table->visit(Begin, Bytes, [&](Mapping &Map) {
      std::scoped_lock Guard(Map.Lock);
      if (Map.phase() != Phase::Unloaded && Map.phase() <= Phase::Ready) [[likely]] {
        Index = take(Map, Item, Why);
      } else {
        ++Map.Pins;
        Obstacle = &Map;
      }
    });
    if (!Obstacle) [[likely]]
      return Index;
    Error Result = getPast(*Obstacle);
    unpin(*Obstacle);
    FERRY_TRY(std::move(Result));
  }
}

uint32_t Construct::take(Mapping &Map, const MapItem &Item, Intent Why) {
  uint32_t Index = Touched.indexOf(Map);
  if (Index == NoUse) {
    Index = Touched.add(Map, Item.Name);
    ++Map.Pins;
    ++Map.Visits;
    if (Map.phase() == Phase::Ready && Map.Pending.done()) {
      // Later users then need not read a cache line that the creator's thread keeps writing.
      Map.Pending = {};
      Touched[Index].Settled = true;
    }
  }
  if (Why == Intent::Enter) {
    if (Item.has(map_type::Hold))
      Map.Holds += !std::exchange(Touched[Index].Held, true);
    else
      Map.References += !std::exchange(Touched[Index].Referenced, true);
  }
  return Index;
}

Error Construct::getPast(Mapping &Obstacle) {
  std::unique_lock Guard(Obstacle.Lock);
  if (Obstacle.phase() == Phase::Unloaded) {
    Mapping::Extras &More = *Obstacle.More;
    Guard.unlock();
    Expected<void *> Address = More.Owner->deviceAddress(*On, *More.Variable);
    Guard.lock();
    if (Address && Obstacle.phase() == Phase::Unloaded) {
      Obstacle.DeviceBegin = reinterpret_cast<uintptr_t>(*Address);
      Obstacle.enter(Phase::Ready);
    }
    return Address.takeError();
  }
  if (Obstacle.phase() <= Phase::Ready)
    return {};

  // Its data must reach the host before the range is mapped again. The construct that removes it
  // may be deferred and waiting for this very thread to poll it, so finish its job.
  Guard.unlock();
  Obstacle.await(Phase::Draining);
  Guard.lock();
  Ticket CopyBack = Obstacle.Pending;
  Guard.unlock();
  FERRY_TRY(CopyBack.wait());
  Guard.lock();
  Obstacle.enter(Phase::Gone);
  Guard.unlock();
  Table->erase(Obstacle);
  return {};
}

Error Construct::planPack(const MapItem &First) {
  const size_t Limit = std::exchange(PackLimit, 0);
  size_t Bytes = 0, Slots = 0;
  for (const MapItem &Item : Items) {
    if (Item.has(map_type::Literal) || Item.Bytes > Packer::LargestItem ||
        Bytes + Packer::slotBytes(storageBytes(Item)) > Limit)
      continue;
    if (&Item == &First || Item.has(map_type::Private) ||
        (Item.isMapped() && Item.Bytes && Item.Use == NoUse && !Item.isMember() &&
         !Item.LookUpOnly && !SharesMemory &&
         !Table->visit(Item.Begin, Item.Bytes, [](Mapping &) {}))) {
      Bytes += Packer::slotBytes(storageBytes(Item));
      ++Slots;
    }
  }
  return Slots > 1 ? Small.open(*On, Bytes) : Error();
}

Expected<uintptr_t> Construct::allocate(const MapItem &Item, Block &Storage) {
  const size_t Padding = paddingOf(Item);
  if (Item.Bytes <= Packer::LargestItem) {
    if (PackLimit && Items.size() > 1)
      if (Error Failure = planPack(Item))
        return std::move(Failure).context("mapping " + describe(Item));
    if (std::byte *Slot = Small.take(storageBytes(Item), Item.has(map_type::From))) {
      Storage = {Slot, 0};
      return reinterpret_cast<uintptr_t>(Slot) + Padding;
    }
  }
  Expected<Block> Memory = On->allocate(storageBytes(Item));
  if (!Memory)
    return Memory.takeError().context("mapping " + describe(Item));
  Storage = *Memory;
  return reinterpret_cast<uintptr_t>(Storage.Address) + Padding;
}

// `close` is a hint. A copy that the device's pointer to it could not be attached to would go
// unused, and its copy back would undo the kernel's work.
bool Construct::staysClose(const MapItem &Item) {
  if (!Item.has(map_type::Close) || Item.isMember())
    return false;
  auto IsShared = [&](uintptr_t Pointer) {
    bool Shared = false;
    Table->visit(Pointer, 1, [&](Mapping &Holder) {
      std::scoped_lock Guard(Holder.Lock);
      // A library's pointer to a shared variable stays in use after the mapping has gone.
      Shared = Holder.isShared() ||
               (Holder.More && Holder.More->Variable && Holder.More->Variable->StartsAsOnHost);
    });
    return Shared;
  };
  if (Item.has(map_type::PointerAndObject))
    return !IsShared(Item.Base);
  return !(AllTypes & map_type::Attach) || std::ranges::none_of(Items, [&](const MapItem &Other) {
    return Other.has(map_type::Attach) && Other.Begin == Item.Begin && IsShared(Other.Base);
  });
}

Error Construct::giveStorage(Mapping &Fresh, const MapItem &Item) {
  if (SharesMemory && !staysClose(Item)) [[unlikely]] {
    Fresh.DeviceBegin = Item.Begin;
    return {};
  }
  Expected<uintptr_t> Address = allocate(Item, Fresh.Storage);
  if (!Address)
    return Address.takeError();
  Fresh.DeviceBegin = *Address;
  if (!Fresh.Storage.Bytes)
    Fresh.Landlord = Small.admit();

  // Staged copies go through pinned memory anyway.
  Device &Target = On->device();
  PinPolicy Policy = Target.settings().PinsMappedData;
  if (Policy == PinPolicy::Never || !Target.info().PrefersPinnedCopies || On->stages(Item.Bytes))
      [[likely]]
    return {};
  Error Refusal = lockHost(Target, reinterpret_cast<void *>(Item.Begin), Item.Bytes).takeError();
  Fresh.LocksHost = !Refusal;
  if (!Refusal || Policy != PinPolicy::Always)
    return {};
  On->free(Fresh.Storage);
  return std::move(Refusal).context(
      format("pinning {}, as LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS demands", describe(Item)));
}

Expected<uint32_t> Construct::create(const MapItem &Item) {
  if (Item.Begin < NullPageBytes)
    return failure("{} is a section of a null pointer; allocate it first, or give it no length",
                   describe(Item));
  auto Fresh = std::make_unique<Mapping>(Item.Begin, Item.Bytes, Item.objectBase(), Phase::Filling);
  FERRY_TRY(giveStorage(*Fresh, Item));
  bool Holds = Item.has(map_type::Hold);
  Fresh->Name = Item.Name;
  Fresh->Pins = 1;
  (Holds ? Fresh->Holds : Fresh->References) = 1;

  Mapping *Listed = Table->insert(Fresh);
  if (!Listed) {
    if (Fresh->Storage.Address)
      dispose(*On, Fresh->remains());
    return NoUse;
  }
  uint32_t Index = Touched.add(*Listed, Item.Name);
  Use &Ours = Touched[Index];
  Ours.Created = Ours.Settled = true;
  (Holds ? Ours.Held : Ours.Referenced) = true;
  (void)announce(DataEvent::Mapped, *Listed, Item.Begin, Item.Bytes, Item.Name);
  return Index;
}

Error Construct::orderAfterOthers(Phase Reached) {
  for (Use &Ours : Touched) {
    if (Ours.Settled) [[likely]]
      continue;
    Ours.Map->await(Reached);
    std::unique_lock Guard(Ours.Map->Lock);
    Ticket CopyIn = Ours.Map->Pending;
    Ours.Settled = Ours.Map->phase() >= Phase::Ready;
    Guard.unlock();
    FERRY_TRY(On->orderAfter(CopyIn));
  }
  return {};
}

} // namespace ferry
