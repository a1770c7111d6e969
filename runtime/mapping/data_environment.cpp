#include "runtime/mapping/data_environment.h"

#include "runtime/mapping/construct.h"
#include "support/errors.h"

namespace ferry {
namespace {

using Phase = Mapping::Phase;
using plugin::MemoryKind;

uintptr_t address(const void *Pointer) { return reinterpret_cast<uintptr_t>(Pointer); }

std::unique_ptr<Mapping> makePermanent(const void *Host, size_t Bytes, Phase Start) {
  auto Fresh = std::make_unique<Mapping>(address(Host), Bytes, address(Host), Start);
  Fresh->Permanent = true;
  return Fresh;
}

} // namespace

void DataEnvironment::addVariables(const std::shared_ptr<Library> &Owner) {
  for (const Symbol &Variable : Owner->Variables) {
    std::unique_ptr<Mapping> Fresh = makePermanent(
        Variable.Host, Variable.IsIndirectFunction ? 1 : Variable.Bytes, Phase::Unloaded);
    Fresh->More = std::make_unique<Mapping::Extras>();
    Fresh->More->Owner = Owner;
    Fresh->More->Variable = &Variable;
    // A weak variable may be listed more than once; the first keeps it.
    Table.insert(Fresh);
  }
}

template <typename Predicate>
bool DataEnvironment::removePermanent(uintptr_t Begin, Predicate Chosen) {
  Mapping *Removed = nullptr;
  Table.visit(Begin, 1, [&](Mapping &Map) {
    std::scoped_lock Guard(Map.Lock);
    if (!Map.Permanent || Map.Begin != Begin || Map.phase() == Phase::Gone || !Chosen(Map))
      return;
    ++Map.Pins;
    Map.enter(Phase::Gone);
    Removed = &Map;
  });
  if (!Removed)
    return false;
  Table.erase(*Removed);
  (void)PresentTable::unpin(*Removed); // It has no storage of Ferry's.
  return true;
}

void DataEnvironment::removeVariables(const Library &Owner) {
  for (const Symbol &Variable : Owner.Variables)
    removePermanent(address(Variable.Host), [&](const Mapping &Map) {
      return Map.More && Map.More->Owner.get() == &Owner;
    });
}

Expected<void *> DataEnvironment::deviceAddress(const void *Host) {
  if (!Table.visit(address(Host), 1, [](Mapping &) {}))
    return nullptr;
  Expected<Stream *> Queue = Hardware.threadStream();
  if (!Queue)
    return Queue.takeError();
  Construct Query;
  Query.begin(Table, **Queue, {});
  Query.add({address(Host), address(Host), 1, 0, {}, 0});
  Error Result = Query.lookUp();
  const MapItem &Item = Query.items().front();
  uintptr_t Found = Item.Use == NoUse ? 0 : Query.deviceBase(Item);
  if (!Result)
    Result = Query.pending().wait();
  Query.abandon(); // A look-up has nothing left to do but let go.
  FERRY_TRY(std::move(Result));
  return reinterpret_cast<void *>(Found);
}

Error DataEnvironment::associate(const void *Host, const void *Storage, size_t Bytes) {
  // This also waits out a mapping that is on its way back to the host.
  FERRY_TRY(deviceAddress(Host).takeError());
  std::unique_ptr<Mapping> Fresh = makePermanent(Host, Bytes, Phase::Ready);
  Fresh->DeviceBegin = address(Storage);
  if (Table.insert(Fresh))
    return {};
  bool SamePair = false;
  Table.visit(address(Host), Bytes, [&](Mapping &Map) {
    std::scoped_lock Guard(Map.Lock);
    SamePair = Map.Permanent && Map.Begin == Fresh->Begin && Map.End == Fresh->End &&
               Map.DeviceBegin == Fresh->DeviceBegin;
  });
  if (SamePair)
    return {};
  return failure("the {} bytes at {} already have other storage on the device; unmap or "
                 "disassociate them first",
                 Bytes, Host);
}

Error DataEnvironment::disassociate(const void *Host) {
  bool Held = false;
  if (removePermanent(address(Host), [&](const Mapping &Map) {
        Held = Map.Holds;
        return !Held && !(Map.More && Map.More->Owner);
      }))
    return {};
  if (Held)
    return failure("{} is held by an ompx_hold map; leave that region first", Host);
  return failure("{} was not given to omp_target_associate_ptr for this device", Host);
}

Expected<void *> DataEnvironment::allocate(MemoryKind Kind, size_t Bytes) {
  Expected<Stream *> Queue = Hardware.threadStream();
  if (!Queue)
    return Queue.takeError();
  void *Address = nullptr;
  if (Kind == MemoryKind::Device) {
    // The program may hand it to libraries that expect the driver's alignment.
    Expected<Block> Pooled = (*Queue)->allocate(std::max(Bytes, plugin::AllocationAlignment));
    if (!Pooled)
      return Pooled.takeError();
    Address = Pooled->Address;
    Bytes = Pooled->Bytes;
  } else {
    Expected<void *> Direct = Hardware.native().allocate(Kind, Bytes);
    if (!Direct)
      return Direct;
    Address = *Direct;
  }
  std::scoped_lock Lock(AllocationsMutex);
  Allocations[Address] = {Kind, Bytes};
  return Address;
}

Error DataEnvironment::free(MemoryKind Kind, void *Address) {
  std::unique_lock Lock(AllocationsMutex);
  auto Found = Allocations.find(Address);
  if (Found == Allocations.end() || Found->second.Kind != Kind)
    return failure("{} is not a live allocation of this kind on this device; it was freed "
                   "already, or came from another device or allocator",
                   Address);
  size_t Bytes = Found->second.Bytes;
  Allocations.erase(Found);
  Lock.unlock();

  if (Kind != MemoryKind::Device)
    return Hardware.native().free(Kind, Address);
  Expected<Stream *> Queue = Hardware.threadStream();
  if (Queue)
    (*Queue)->free({static_cast<std::byte *>(Address), Bytes});
  return Queue.takeError();
}

} // namespace ferry
