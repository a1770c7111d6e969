// What a plugin gives kernels where the driver has no `printf` and no `malloc`. Both the host and
// the device compile this file.
//
// Binaries carry their device runtime, so these layouts only ever grow at the end.
#pragma once

#include <stdint.h>

namespace ferry::services {

/// Kernels' output on its way to the host. It is in host memory that is coherent with running
/// kernels, and starts as zeros.
struct PrintRing {
  static constexpr uint32_t SlotCount = 4096, SlotBytes = 256;

  /// A kernel sets it after each record, so that the host need not search an empty ring.
  uint32_t HasNews;
  /// The host is done with every slot before this one. Slot numbers never wrap; places do.
  uint64_t FirstBusySlot;
  /// At a finished record's first slot, how many slots it fills; else zero.
  uint32_t RecordSlots[SlotCount];
  char Contents[SlotCount * SlotBytes];
};

/// An image's global of this name. The plugin fills it when it loads the image; under any other
/// host it stays zero. All images on a device get the same values.
inline constexpr char TableName[] = "__ferry_device_services";
struct Table {
  PrintRing *Print;
  /// Device memory that starts as zeros: the device runtime's own records, and its heap.
  void *Memory;
  uint64_t MemoryBytes;
};

} // namespace ferry::services
