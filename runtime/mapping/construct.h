// One execution of a target construct: OpenMP's mapping rules, over a stream and a present table.
#pragma once

#include "runtime/mapping/attacher.h"
#include "runtime/mapping/forecast.h"
#include "runtime/mapping/prefetcher.h"

namespace ferry {

/// Call begin(), add() the items, and issue the work with one of enterData(), exitData(), update()
/// or lookUp(). For a region, call enterRegion(), launch the kernel, and call followKernel(). Then,
/// each time pending() is done, call advance(), until it returns true.
///
/// A construct pins every mapping that it touches until its work is done, and a target region also
/// keeps its references until then. So storage is never freed or copied back under a running
/// kernel, and threads that share a mapping do not wait for one another's kernels.
///
/// Threads: the holder of its stream. It is reusable, and keeps its memory.
class Construct {
public:
  Construct() = default;
  Construct(const Construct &) = delete;

  void begin(PresentTable &Mappings, Stream &Queue);
  void add(const MapItem &Item);
  /// Adds the \p Pieces from the item's Begin on, whatever its Bytes. \p Mover may be null.
  void addStrided(MapItem Item, Pattern Pieces, KernelRef Mover);
  Stream &stream() const { return *Set.On; }

  // Before the work is issued.
  void moveTo(Stream &Queue) { Set.On = &Queue; }
  bool mayBlock(Episode::Kind Which, HostWriters Before) const {
    return issueMayBlock(Set, Which, Before);
  }

  /// See Cargo. Call it before enterRegion(), which fills the words in.
  bool carry(std::span<const abi::CarriedParameter> Wanted) {
    return Set.Carried.take(Set.Items, Wanted);
  }
  std::span<const uint64_t> carriedWords() const { return Set.Carried.words(); }

  // \p Turn, unless it is null, is unlocked as soon as all items have their storage.
  Error enterRegion(std::unique_lock<std::mutex> *Turn = nullptr);
  Error enterData(std::unique_lock<std::mutex> *Turn = nullptr);
  Error followKernel();
  Error exitData();
  Error update();
  /// Finds the items, and changes nothing.
  Error lookUp();

  std::span<const MapItem> items() const { return Set.Items; }
  /// The item's base on the device, or its host value if it is not mapped. Valid from the issue
  /// until advance().
  uintptr_t deviceBase(const MapItem &Item) {
    if (Item.IsCarried)
      return 0;
    if (Item.has(map_type::Private))
      return Item.PrivateCopy - (Item.has(map_type::Attach) ? 0 : Item.Begin - Item.Base);
    return Item.has(map_type::Literal) ? Item.Base : Set.translatedBase(Item);
  }

  /// Null unless the item is mapped. Valid for as long as deviceBase() is.
  const Mapping *mappingOf(const MapItem &Item) {
    return Item.Use == NoUse ? nullptr : &Set.mappingOf(Item);
  }

  /// Whether a kernel's fast atomics work on what the item's device base leads to.
  bool takesFastAtomics(const MapItem &Item);

  // After the work is issued.
  /// Whether it has enqueued copies that another construct on its mappings would wait for.
  bool hasWrittenForOthers() const { return WritesForOthers; }
  bool endsOnDevice(Episode::Kind Which) { return ferry::endsOnDevice(Set, Which); }

  Ticket pending() const { return Pending; }
  Expected<bool> advance();
  /// Unpins the mappings, frees the construct's own storage, and forgets the items. advance() ends
  /// with this, and a look-up needs nothing else.
  void close();

private:
  Error allocate(Intent Why);
  Error enter(Intent Why, std::unique_lock<std::mutex> *Turn);
  Error fillPrivate(MapItem &Item);
  /// Moves the mappings that this construct has created on, through \p Mark.
  Error publishCreated(void (Mapping::*Mark)(Ticket));

  /// Lowers the counts, and copies back what then has to.
  Error release(bool OfDataConstruct);
  void lowerCounts(Use &Ours, bool OfDataConstruct);
  void remove(Use &Ours);

  ItemSet Set;
  StorageProvider Storage{Set};
  Resolver Finder{Set, Storage};
  Attacher Pointers{Set};
  Prefetcher Ahead{Set};
  Ticket Pending;
  bool ReleasesAfterKernel = false, WritesForOthers = false;
};

} // namespace ferry
