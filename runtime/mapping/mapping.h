// A host range and its copy on one device.
#pragma once

#include "runtime/launch/library.h"
#include "runtime/mapping/packer.h"
#include "runtime/tooling/source_text.h"

#include <absl/container/btree_map.h>

namespace ferry {

/// A pointer in a device copy that points at device storage. Copies go around it.
struct Attachment {
  uintptr_t Value = 0;
  Ticket Written;
  bool IsBeingWritten = false;
};

/// What a mapping leaves to be freed, which takes a stream.
struct MappedStorage {
  Block Storage;
  Pack *InPack = nullptr;
  /// Null unless the mapping has locked its host range; only one with Storage does.
  void *LockedHost = nullptr;
};
void dispose(Stream &On, MappedStorage Unused);

/// Threads: the lock guards everything that changes; Phase may also be read without it.
/// Ownership: the table owns it until it is Gone. The thread that makes it Gone holds a pin and
/// erases it from the table. The thread that drops the last pin deletes it.
struct Mapping {
  enum class Phase : uint8_t {
    /// A variable of a library that has yet to be loaded on this device.
    Unloaded,
    /// Its creator is enqueuing the copy in.
    Filling,
    /// Pending covers the copy in; its creator is attaching pointers.
    Filled,
    /// Usable after Pending.
    Ready,
    /// Its last user is enqueuing the copy back.
    Leaving,
    /// Pending covers the copy back. The range is free again once that is done.
    Draining,
    Gone,
  };

  /// What few mappings have.
  struct Extras {
    /// By the pointer's host address.
    absl::btree_map<uintptr_t, Attachment> Attached;
    std::shared_ptr<Library> Owner;
    const Symbol *Variable = nullptr;
  };

  Mapping(uintptr_t Begin, size_t Bytes, uintptr_t Base, Phase Start)
      : Begin(Begin), End(Begin + Bytes), Base(Base), Now(Start) {}

  const uintptr_t Begin, End;
  /// The address that the creator indexed from. A pointer between it and the range finds this
  /// mapping too, as OpenMP's extended address range requires.
  const uintptr_t Base;
  uintptr_t DeviceBegin = 0;
  /// Empty if the device's storage is not Ferry's to free.
  Block Storage;
  /// Null unless Storage is a slot of a pack.
  Pack *InPack = nullptr;
  Ticket Pending;
  std::unique_ptr<Extras> More;
  /// Of the item that created it. It dangles once that item's library is closed.
  VariableName Name;

  /// OpenMP's reference count, and the second one of ompx_hold.
  uint32_t References = 0, Holds = 0;
  /// At least this many of those are of data constructs, which outlast any one region.
  uint32_t DataReferences = 0;
  /// Unfinished constructs that touch the storage. They keep it alive, whatever the counts say.
  uint32_t Pins = 0;
  /// Counts the pins ever taken, so that a construct can tell whether another has used it.
  uint32_t Visits = 0;
  /// The counts do not matter: a declare target variable, or an associated pointer.
  bool Permanent = false;
  bool LocksHost = false;
  SpinLock Lock;

  Phase phase() const { return Now.load(std::memory_order_acquire); }

  // The changes of phase. The caller holds the lock. One from a wrong phase ends the program.
  void markLoaded(uintptr_t Device) {
    DeviceBegin = Device;
    change({Phase::Unloaded}, Phase::Ready);
  }
  void markUnloaded() {
    DeviceBegin = References = Holds = DataReferences = 0;
    change({Phase::Unloaded, Phase::Ready}, Phase::Unloaded);
  }
  void markFilled(Ticket CopyIn) {
    Pending = CopyIn;
    change({Phase::Filling}, Phase::Filled);
  }
  void markReady(Ticket Writes) {
    Pending = Writes;
    change({Phase::Filling, Phase::Filled}, Phase::Ready);
  }
  void markLeaving() { change({Phase::Ready}, Phase::Leaving); }
  void markDraining(Ticket CopyBack) {
    Pending = CopyBack;
    change({Phase::Leaving}, Phase::Draining);
  }
  /// Every thread that has waited for the copy back calls this, so it may be Gone already.
  void markGone() {
    change({Phase::Unloaded, Phase::Ready, Phase::Leaving, Phase::Draining, Phase::Gone},
           Phase::Gone);
  }

  MappedStorage storage() const {
    return {Storage, InPack, LocksHost ? reinterpret_cast<void *>(Begin) : nullptr};
  }
  /// No region's end removes it.
  bool outlastsRegions() const { return Permanent || DataReferences; }
  bool contains(uintptr_t Start, size_t Bytes) const {
    return Start >= Begin && Start + Bytes <= End;
  }
  /// The device uses the host's own storage, so nothing is copied or attached. Not while Unloaded.
  bool isShared() const { return DeviceBegin == Begin; }
  /// Also for addresses outside the range, such as the base of a section.
  uintptr_t translate(uintptr_t Host) const { return DeviceBegin + (Host - Begin); }

  /// Blocks until the thread that is responsible has taken the mapping to \p Wanted or beyond.
  void await(Phase Wanted) const {
    for (Backoff Wait; phase() < Wanted;)
      Wait.pause();
  }

private:
  void change(std::initializer_list<Phase> From, Phase To) {
    if (std::ranges::count(From, phase()) == 0) [[unlikely]]
      refuseChange(To);
    Now.store(To, std::memory_order_release);
  }
  [[noreturn]] void refuseChange(Phase To) const;

  std::atomic<Phase> Now;
};

} // namespace ferry
