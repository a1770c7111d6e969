// What a plugin gives kernels where the driver has no `printf` and no `malloc`. Both the host and
// the device compile this file.
//
// Binaries carry their device runtime, so these layouts only ever grow at the end.
#pragma once

#include <stdint.h>

namespace ferry::services {

/// Kernels' output on its way to the host. It is in host memory that is coherent with running
/// kernels, and starts as zeros. Kernels only load from it and store to it, since not every bus has
/// atomic updates.
///
/// A record is one call of `printf`, in consecutive slots. It holds the format and then each
/// argument, unaligned: a string with its NUL, anything else as 8 bytes.
struct PrintRing {
  static constexpr uint32_t SlotCount = 4096, SlotBytes = 256, Capacity = SlotCount * SlotBytes;

  static constexpr uint32_t slotsFor(uint32_t Bytes) { return (Bytes + SlotBytes - 1) / SlotBytes; }

  /// A kernel sets it after each record, so that the host need not search an empty ring.
  uint32_t HasNews;
  /// The host is done with every slot before this one. Slot numbers never wrap; places do.
  uint64_t FirstBusySlot;
  /// At a finished record's first slot, its length; else zero.
  uint32_t RecordBytes[SlotCount];
  /// A record that would be longer than this is cut off.
  char Contents[Capacity];
};

/// An image's global of this name. The plugin fills it when it loads the image; under any other
/// host it stays zero. All images on a device get the same values.
inline constexpr char TableName[] = "__ferry_device_services";
struct Table {
  PrintRing *Print;
  /// Device memory that starts as zeros, 256-aligned: ReservedBytes, and then the heap.
  void *Memory;
  uint64_t MemoryBytes;
};

/// The part of Table::Memory that is not heap. It starts with the number of the next print slot.
inline constexpr uint64_t ReservedBytes = 256;

} // namespace ferry::services
