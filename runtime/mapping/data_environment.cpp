#include "runtime/mapping/data_environment.h"

#include "runtime/mapping/construct.h"
#include "runtime/mapping/shared_memory.h"
#include "support/errors.h"

#include <dlfcn.h>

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

bool requiresSharedMemory(const Library &Owner) { return Owner.Requirements & UnifiedSharedMemory; }

/// Under unified_shared_memory, a library lists a pointer to each of its variables instead. Gives
/// the variable, or else null.
const void *sharedVariableBehind(const Symbol &Listed) {
  return Listed.StartsAsOnHost ? *static_cast<void **>(Listed.Host) : nullptr;
}

void warnIfLibrariesDisagree(const Library &Added) {
  constexpr unsigned Shared = 1, Separate = 2;
  static std::atomic<unsigned> Seen{0};
  if (Added.Kernels.empty())
    return;
  unsigned Kind = requiresSharedMemory(Added) ? Shared : Separate;
  if (Seen.fetch_or(Kind) == (Kind ^ (Shared | Separate)))
    warn("only some of the program's libraries require unified_shared_memory, so it holds for all "
         "while those are loaded; compile every file with the same `requires` directive");
}

} // namespace

DataEnvironment::DataEnvironment(int Number, std::unique_ptr<plugin::Device> Native,
                                 const Settings &Chosen)
    : Hardware(Number, std::move(Native), Chosen) {
  if (Chosen.PrefersSharedMemory.value_or(false) && !Hardware.info().ReachesPageableMemory)
    warn(format("ignoring OMPX_APU_MAPS on {}: {}", Hardware.describe(),
                explainSeparateMemory(Hardware)));
}

void DataEnvironment::addVariables(const std::shared_ptr<Library> &Owner) {
  warnIfLibrariesDisagree(*Owner);
  SharedMemoryDemands += requiresSharedMemory(*Owner);
  auto Add = [&](std::unique_ptr<Mapping> Fresh, const Symbol &Variable) {
    Fresh->More = std::make_unique<Mapping::Extras>();
    Fresh->More->Owner = Owner;
    Fresh->More->Variable = &Variable;
    // A weak variable may be listed more than once; the first keeps it.
    Table.insert(Fresh);
  };
  for (const Symbol &Variable : Owner->Variables) {
    Add(makePermanent(Variable.Host, Variable.IsIndirectFunction ? 1 : Variable.Bytes,
                      Phase::Unloaded),
        Variable);
    // Its size is unknown, but its first byte makes it present, and keeps a copy from being made.
    if (const void *Host = sharedVariableBehind(Variable)) {
      std::unique_ptr<Mapping> Shared = makePermanent(Host, 1, Phase::Ready);
      Shared->DeviceBegin = Shared->Begin;
      Add(std::move(Shared), Variable);
    }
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
    Map.markGone();
    Removed = &Map;
  });
  if (!Removed)
    return false;
  Table.erase(*Removed);
  (void)PresentTable::unpin(*Removed); // It has no storage of Ferry's.
  return true;
}

void DataEnvironment::removeVariables(const Library &Owner) {
  auto IsOwn = [&](const Mapping &Map) { return Map.More && Map.More->Owner.get() == &Owner; };
  for (const Symbol &Variable : Owner.Variables) {
    removePermanent(address(Variable.Host), IsOwn);
    if (const void *Host = sharedVariableBehind(Variable))
      removePermanent(address(Host), IsOwn);
  }
  SharedMemoryDemands -= requiresSharedMemory(Owner);
}

Expected<void *> DataEnvironment::deviceAddress(const void *Host) {
  if (!Table.visit(address(Host), 1, [](Mapping &) {}))
    return nullptr;
  Expected<Stream *> Queue = Hardware.threadStream();
  if (!Queue)
    return Queue.takeError();
  Construct Query;
  Query.begin(Table, **Queue);
  Query.add({address(Host), address(Host), 1, 0, {}, 0});
  Error Result = Query.lookUp();
  const MapItem &Item = Query.items().front();
  uintptr_t Found = Item.Use == NoUse ? 0 : Query.deviceBase(Item);
  if (!Result)
    Result = Query.pending().wait();
  Query.close();
  FERRY_TRY(std::move(Result));
  return reinterpret_cast<void *>(Found);
}

Error DataEnvironment::report(const DataEvent &Event) {
  if (!Observers)
    return {};
  Expected<Stream *> Queue = Hardware.threadStream();
  if (Queue)
    (*Queue)->report(Event);
  return Queue.takeError();
}

Error DataEnvironment::associate(const void *Host, const void *Storage, size_t Bytes) {
  // This also waits out a mapping that is on its way back to the host.
  FERRY_TRY(deviceAddress(Host).takeError());
  std::unique_ptr<Mapping> Fresh = makePermanent(Host, Bytes, Phase::Ready);
  Fresh->DeviceBegin = address(Storage);
  if (Table.insert(Fresh))
    return report({DataEvent::Associated, Host, Storage, Bytes, {}});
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
  DataEvent Ended{DataEvent::Disassociated, Host, nullptr, 0, {}};
  if (removePermanent(address(Host), [&](const Mapping &Map) {
        Held = Map.Holds;
        Ended.Device = reinterpret_cast<void *>(Map.DeviceBegin);
        Ended.Bytes = Map.End - Map.Begin;
        return !Held && !(Map.More && Map.More->Owner);
      }))
    return report(Ended);
  if (Held)
    return failure("{} is held by an ompx_hold map; leave that region first", Host);
  return failure("{} was not given to omp_target_associate_ptr for this device", Host);
}

Expected<void *> DataEnvironment::allocate(MemoryKind Asked, MemoryKind Made, size_t Bytes,
                                           const void *Caller) {
  Expected<Stream *> Queue = Hardware.threadStream();
  if (!Queue)
    return Queue.takeError();
  void *Address = nullptr;
  size_t Held = Bytes;
  if (Made == MemoryKind::Device) {
    // The program may hand it to libraries that expect the driver's alignment.
    Expected<Block> Pooled =
        (*Queue)->allocate(std::max(Bytes, Packer::slotBytes(Bytes + Observers.spareBytes())));
    if (!Pooled)
      return Pooled.takeError();
    Address = Pooled->Address;
    Held = Pooled->Bytes;
  } else {
    Expected<void *> Direct =
        (*Queue)->reclaiming([&] { return Hardware.native().allocate(Made, Bytes); });
    if (!Direct)
      return Direct;
    Address = *Direct;
  }
  (*Queue)->report({DataEvent::Allocated, nullptr, Address, Bytes, {}});
  Allocated.add({Address, Held, Asked, Made, Caller});
  return Address;
}

Error DataEnvironment::free(const Allocation &Made) {
  void *Address = Made.Address;
  Expected<Stream *> Queue = Hardware.threadStream();
  if (!Queue)
    return Queue.takeError();
  const RoutineEpisode Call(*Queue);
  const Stream::Announcement Told =
      (*Queue)->announce({DataEvent::Freed, nullptr, Address, Made.Bytes, {}});
  if (Made.Kind != MemoryKind::Device)
    return Hardware.native().free(Made.Kind, Address);
  (*Queue)->free({static_cast<std::byte *>(Address), Made.Bytes});
  return {};
}

Error DataEnvironment::clear() {
  bool InUse = false;
  std::vector<std::unique_ptr<Mapping>> Dropped = Table.freeze([&](std::span<Mapping *const> All) {
    InUse = std::ranges::any_of(All, [](Mapping *Map) {
      std::scoped_lock Guard(Map->Lock);
      return Map->Pins != 0;
    });
    if (InUse)
      return;
    for (Mapping *Map : All) {
      std::scoped_lock Guard(Map->Lock);
      if (!Map->More || !Map->More->Owner) {
        Map->markGone();
      } else if (!Map->isShared()) {
        Map->More->Attached.clear();
        Map->markUnloaded();
      }
    }
  });
  if (InUse)
    return failure("a construct is still using the device's data; wait for it with taskwait");

  // Storage can come only from a stream, so this opens no device.
  for (const std::unique_ptr<Mapping> &Map : Dropped) {
    if (!Map->Storage.Address)
      continue;
    Expected<Stream *> Queue = Hardware.threadStream();
    if (!Queue)
      return Queue.takeError();
    (*Queue)->report({DataEvent::Unmapped,
                      reinterpret_cast<void *>(Map->Begin),
                      reinterpret_cast<void *>(Map->DeviceBegin),
                      Map->End - Map->Begin,
                      {}});
    dispose(**Queue, Map->storage());
  }
  for (const Allocation &Made : Allocated.takeAll())
    FERRY_TRY(free(Made));
  return {};
}

void DataEnvironment::printMappings() {
  struct Row {
    VariableName Name;
    std::string Symbol, Details;
  };
  std::vector<Row> Rows;
  Table.freeze([&](std::span<Mapping *const> All) {
    for (Mapping *Map : All) {
      std::scoped_lock Guard(Map->Lock);
      if (Map->phase() > Phase::Ready)
        continue;
      Rows.push_back(
          {Map->Name, Map->More && Map->More->Variable ? Map->More->Variable->Name : "",
           format("{} bytes, host {:#x} device {}, references {}, holds {}", Map->End - Map->Begin,
                  Map->Begin,
                  Map->phase() == Phase::Unloaded ? "not loaded"
                                                  : format("{:#x}", Map->DeviceBegin),
                  Map->Permanent ? "infinite" : std::to_string(Map->References), Map->Holds)});
    }
  });
  std::string Text = format("mappings of {}: {}", Hardware.describe(), Rows.size());
  for (Row &Each : Rows) {
    if (Dl_info Holder; !dladdr(Each.Name.Encoded, &Holder))
      Each.Name = {};
    Text += format("\n  {}, {}", Each.Symbol.empty() ? Each.Name.text() : "'" + Each.Symbol + "'",
                   Each.Details);
  }
  printLine(Text);
}

} // namespace ferry
