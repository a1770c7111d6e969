// One execution of a target construct: OpenMP's mapping rules, over a stream and a present table.
#pragma once

#include "runtime/launch/launch.h"
#include "runtime/mapping/present_table.h"
#include "runtime/mapping/uses.h"
#include "runtime/tooling/observer.h"

namespace ferry {

/// Call begin(), add() the items, and issue the work with one of target(), enterData(), exitData(),
/// update() or lookUp(). Then, each time pending() is done, call advance(), until it returns true.
///
/// A construct pins every mapping that it touches until its work is done, and a target region also
/// keeps its references until then. So storage is never freed or copied back under a running
/// kernel, and threads that share a mapping do not wait for one another's kernels.
///
/// Threads: the holder of its stream. It is reusable, and keeps its memory.
class Construct {
public:
  void begin(PresentTable &Mappings, Stream &Queue);
  void add(const MapItem &Item);

  Error target(const Kernel &Code, const LaunchRequest &Asked);
  Error enterData();
  Error exitData();
  Error update();
  /// Finds the items, and changes nothing.
  Error lookUp();

  std::span<const MapItem> items() const { return Items; }
  /// The item's base on the device, or its host value if it is not mapped. Valid from the issue
  /// until advance().
  uintptr_t deviceBase(const MapItem &Item);

  Ticket pending() const { return Pending; }
  Expected<bool> advance();
  /// Instead of advance(), after a failure: lets go, so that no other thread waits for it.
  void abandon();

private:
  enum class Intent {
    /// Raise the count, and create the mapping if it is absent and the item is not empty.
    Enter,
    /// Note that the count is to be lowered.
    Exit,
    Look,
  };

  // construct_find.cpp
  /// Sets the item's Use, or leaves it NoUse if it is absent.
  Error resolve(MapItem &Item, Intent Why);
  Expected<uint32_t> pin(uintptr_t Begin, size_t Bytes, const MapItem &Item, Intent Why);
  /// The caller holds the mapping's lock.
  uint32_t take(Mapping &Map, const MapItem &Item, Intent Why);
  Error getPast(Mapping &Obstacle);
  Expected<uint32_t> create(const MapItem &Item);
  /// Where the device shares the host's memory: whether the item gets a copy all the same.
  bool staysClose(const MapItem &Item);
  Error giveStorage(Mapping &Fresh, const MapItem &Item);
  /// Gives the address of the item's first byte, aligned as it is on the host.
  /// A slot of the pack is a \p Storage without Bytes.
  Expected<uintptr_t> allocate(const MapItem &Item, Block &Storage);
  /// Opens a pack if \p First, which needs storage, will have company.
  Error planPack(const MapItem &First);
  Error resolveAll(Intent Why);
  Error orderAfterOthers(Mapping::Phase Reached);

  // construct_enter.cpp
  Error enter();
  Error publishCreated(Mapping::Phase Reached);
  Error fillPrivates();
  Error findPointers(MapItem &Item);
  Error attach(const MapItem &Item);
  /// The device address that the code indexes from, or the host's if the item is not mapped.
  uintptr_t pointerValue(const MapItem &Item);
  Error writePointer(uintptr_t Device, const MapItem &Item);
  Error makePrivate(MapItem &Item);
  Error patchCapture(const MapItem &Item);

  // construct_exit.cpp
  Error fetchAhead();
  Error release();
  void lowerCounts(Use &Ours);
  void remove(Use &Ours);
  void letGo();

  // construct_copy.cpp
  Error write(void *To, const void *From, size_t Bytes) {
    return Small.absorb(To, From, Bytes) ? Error() : On->copyToDevice(To, From, Bytes);
  }
  Error copyIn(const MapItem &Item);
  Error copyOut(const MapItem &Item);
  void unpackFetched(const MapItem &Item);

  void unpin(Mapping &Pinned) {
    if (Remains Left = PresentTable::unpin(Pinned); Left.Storage.Address)
      dispose(*On, Left);
  }

  // construct_report.cpp
  Stream::Timing announce(DataEvent::Kind What, const Mapping &Map, uintptr_t Host, size_t Bytes,
                          VariableName Name) const {
    if (!Observers) [[likely]]
      return Stream::Timing();
    return On->announce({What, reinterpret_cast<void *>(Host),
                         reinterpret_cast<void *>(Map.translate(Host)), Bytes, Name});
  }
  void reportItems();
  static std::string describe(const MapItem &Item);

  PresentTable *Table = nullptr;
  Stream *On = nullptr;

  std::vector<MapItem> Items;
  /// Every type bit of every item, so that rare steps cost one test.
  uint64_t AllTypes = 0;
  Uses Touched;
  Packer Small;
  /// The most that a pack may hold; zero once that is settled.
  size_t PackLimit = 0;
  std::vector<void *> Parameters;
  Ticket Pending;
  bool ReleasesAfterKernel = false, HasTemporaries = false;
  bool SharesMemory = false;
  /// Absent items are used where they lie, and the table does not hear of them.
  bool ListsNothing = false;
};

} // namespace ferry
