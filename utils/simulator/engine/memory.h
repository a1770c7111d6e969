// The memory that simulated devices can reach. All of it is guarded by the scheduler's lock.
#pragma once

#include "utils/simulator/engine/clock.h"
#include "utils/simulator/engine/domain.h"

#include <cstddef>
#include <deque>
#include <functional>
#include <list>
#include <map>

namespace ferry::sim {

/// What new memory holds. As a pointer it is unmapped; as a number of any type it is far from 0.
inline constexpr int JunkByte = 0xdb;

enum class MemoryKind {
  Device,
  Variable, ///< A global of a loaded program.
  Heap,     ///< From a kernel's malloc.
  Pinned,
  Managed,
  Registered, ///< The user's own pages, at their host address.
  Alias,      ///< Registered pages, at a device address.
  Part,       ///< A block within another allocation, at an address of its own.
};

struct ByteRange {
  uint64_t Begin, End;
  bool overlaps(const ByteRange &Other) const { return Begin < Other.End && Other.Begin < End; }
};

/// The operations on one allocation whose completion the host has not yet observed.
class UseHistory {
public:
  enum class Kind { Read, Write, Kernel };
  struct Use {
    Ticket When;
    ByteRange Bytes;
    Kind How;
    /// Empty unless a library makes it: the routine, and the line that calls it.
    std::string Routine = {};
  };

  void add(const Use &New);
  /// A copy or fill that conflicts with \p New, and that \p Before does not cover.
  const Use *findConflict(const Use &New, const Clock &Before) const;
  /// Any use that \p Before does not cover.
  const Use *findUnordered(const Clock &Before) const;

private:
  /// One non-empty list per stream, oldest first, so that ordered uses are never visited.
  std::vector<std::deque<Use>> Streams;
};

/// A promise that the host leaves some bytes alone until a pending copy has read them.
struct Seal {
  ByteRange Bytes;
  size_t Hash;
  bool Binding = true; ///< Cleared when a device may have changed the bytes.
};

struct Allocation {
  uint64_t Base = 0;
  uint64_t Size = 0;
  /// The contents. For memory that the host cannot touch, this differs from Base.
  std::shared_ptr<std::byte> Data;
  /// The part that kernels may access, which only a tool narrows.
  ByteRange Usable{};
  MemoryKind Kind = MemoryKind::Device;
  Domain *Owner = nullptr;
  bool Portable = false; ///< Every domain may touch it.
  /// If set, just these domains may touch it: access is granted one allocation at a time.
  std::optional<std::vector<const Domain *>> Guests;
  bool ReadOnly = false; ///< For kernels.
  /// Coherent with the host while kernels run. On AMD GPUs, some atomics do nothing there.
  bool IsFineGrained = false;
  std::string Name;
  /// For a registered range that kernels must reach through another address.
  std::shared_ptr<Allocation> Alias;
  UseHistory Uses;
  std::list<Seal> Seals;
  /// Lets a driver judge a kernel's first touch, given its ticket and the work ordered before it.
  std::function<void(const Ticket &, const Clock &)> OnKernelTouch;
  /// Called before a kernel's first read and its first write, and again whenever translations have
  /// been invalidated. It may replace Data, so that a driver can model a cache.
  std::function<void(const Ticket &, bool Writes)> OnKernelAccess;

  bool contains(uint64_t Address, uint64_t Bytes) const {
    return Address - Base < Size && Bytes <= Size - (Address - Base);
  }
  std::byte *at(uint64_t Address) const { return Data.get() + (Address - Base); }
  ByteRange range() const { return {Base, Base + Size}; }
  uint64_t deviceAddressOf(uint64_t Address) const {
    return Alias ? Alias->Base + (Address - Base) : Address;
  }
  /// Whether the host can change the contents without the driver.
  bool isOnHost() const {
    return Kind == MemoryKind::Pinned || Kind == MemoryKind::Managed ||
           Kind == MemoryKind::Registered || Kind == MemoryKind::Alias;
  }
  bool isKernelsOwn() const { return Kind == MemoryKind::Heap || Kind == MemoryKind::Part; }
  bool admits(const Domain &Visitor) const;
  void voidSeals(const ByteRange &Written);
  std::string describe() const;
};

/// Hands out addresses and finds the allocation behind one. Addresses come from a reservation that
/// the host cannot touch, lie far apart, and are not reused before the reservation is used up.
class AddressSpace {
public:
  enum class Region { Elsewhere, Device, Host, Managed };

  AddressSpace();

  /// New memory full of junk, or null if the host has none left. Its address is a multiple of
  /// \p Alignment and, for memory that the host cannot touch, of nothing larger.
  std::shared_ptr<Allocation> allocate(MemoryKind Kind, uint64_t Size, Domain &Owner,
                                       uint64_t Alignment = 256);
  /// Makes the user's memory known, as Registered or Alias. Null if no address is left.
  std::shared_ptr<Allocation> adopt(MemoryKind Kind, void *Host, uint64_t Size, Domain &Owner);
  /// Makes a Part of \p Whole, aligned as \p Address is. Null if no address is left.
  std::shared_ptr<Allocation> expose(const Allocation &Whole, uint64_t Address, uint64_t Size);
  /// Operations that hold \p A keep its contents alive, but no new access finds it.
  void release(const Allocation &A);

  std::shared_ptr<Allocation> find(uint64_t Address) const;
  bool overlapsAny(const ByteRange &Bytes) const;
  const std::map<uint64_t, std::shared_ptr<Allocation>> &allocations() const { return Live; }

  /// Says where a bad access landed, as the end of a sentence about its address.
  std::string explain(uint64_t Address) const;
  /// Names a byte of live memory.
  std::string describe(uint64_t Address) const;
  bool wasFreed(uint64_t Address) const { return findTombstone(Address); }

  /// Needs no lock, so a signal handler may call it.
  Region regionOf(uint64_t Address) const;

  /// Changes whenever a cached translation may have become wrong.
  uint64_t epoch() const { return Epoch; }
  void invalidateTranslations() { ++Epoch; }

  /// Takes managed memory away from the host, or gives it back. Devices keep their access.
  static void protectFromHost(const Allocation &Managed, bool Protect);

private:
  struct Arena {
    uint64_t Begin, Next, End;
  };
  struct Tombstone {
    ByteRange Bytes;
    std::string Description;
  };

  const Tombstone *findTombstone(uint64_t Address) const;
  uint64_t takeAddresses(Arena &From, uint64_t Size, uint64_t Alignment);
  std::shared_ptr<Allocation> insert(MemoryKind Kind, uint64_t Base, uint64_t Size,
                                     std::shared_ptr<std::byte> Data, Domain &Owner);

  /// Between two allocations, so that an overrun lands in neither.
  const uint64_t GapBytes;
  Arena DeviceArena{}, HostArena{}, ManagedArena{};
  std::map<uint64_t, std::shared_ptr<Allocation>> Live;
  std::deque<Tombstone> RecentlyFreed;
  uint64_t Epoch = 1;
};

} // namespace ferry::sim
