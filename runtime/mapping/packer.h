// Puts a region's small items side by side on the device, so that one copy moves them all.
#pragma once

#include "runtime/launch/stream.h"

namespace ferry {

/// A device block that has several users: mappings, and the construct that made it.
/// Threads: any. Ownership: the last user frees the block and deletes the pack.
struct Pack {
  Block Storage;
  std::atomic<uint32_t> Users{0};

  /// Frees the block and gives the pack to the caller, if that was the last user.
  std::unique_ptr<Pack> dropUser(Stream &On);
};

/// Call open(), take() the slots, absorb() their contents, flush(), and at the end close().
/// Threads: its construct's. It keeps its memory from one construct to the next.
class Packer {
public:
  /// For a larger item, moving the bytes costs more than a driver call of its own.
  static constexpr size_t LargestItem = 16 << 10;
  /// Slots are aligned as the driver's allocations are.
  static constexpr size_t slotBytes(size_t Bytes) {
    return (Bytes + plugin::AllocationAlignment - 1) & ~(plugin::AllocationAlignment - 1);
  }

  Error open(Stream &On, size_t Bytes);
  /// Null if there is no room. Slots that will come back lie together, at the end.
  std::byte *take(size_t Bytes, bool ComesBack);
  /// Adds the mapping in a slot to the users, so that it may outlive the construct.
  Pack *addUser() {
    Open->Users.fetch_add(1, std::memory_order_relaxed);
    return Open;
  }
  bool holds(const void *Device) const { return Open && offsetOf(Device) < Mirror.size(); }

  /// Keeps a write for flush(), unless it is not to the pack or comes after that.
  bool absorb(void *To, const void *From, size_t Bytes);
  /// Call it before another construct can use a slot.
  Error flush(Stream &On) { return std::exchange(IsFilling, false) ? send(On) : Error(); }

  /// Adds a range of the pack to what fetch() copies.
  void want(const void *Device, size_t Bytes) { Wanted.cover(offsetOf(Device), Bytes); }
  Error fetch(Stream &On);
  /// Where fetch() puts a byte that was wanted.
  std::byte *fetched(const void *Device) const {
    return Fetched.Address + (offsetOf(Device) - Wanted.Begin);
  }

  /// The construct's work is done.
  void close(Stream &On) {
    if (Open) [[unlikely]]
      releasePack(On);
  }

private:
  struct Range {
    size_t Begin = SIZE_MAX, End = 0;
    void cover(size_t Offset, size_t Bytes) {
      *this = {std::min(Begin, Offset), std::max(End, Offset + Bytes)};
    }
  };

  size_t offsetOf(const void *Device) const {
    return reinterpret_cast<uintptr_t>(Device) - reinterpret_cast<uintptr_t>(Open->Storage.Address);
  }
  Error send(Stream &On);
  void releasePack(Stream &On);

  Pack *Open = nullptr;
  std::unique_ptr<Pack> Spare;
  std::vector<std::byte> Mirror;
  Range Free, Written, Wanted;
  Block Fetched;
  bool IsFilling = false;
};

} // namespace ferry
