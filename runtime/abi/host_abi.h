// What clang passes to libomptarget. runtime/image/compilers.h has the differences between
// versions.
#pragma once

#include "runtime/process/libomp.h"

#include <array>
#include <cstddef>
#include <cstdint>

/// Declares an entry point. exports.map lists the names too.
#define FERRY_EXPORT extern "C" [[gnu::visibility("default")]]

namespace ferry::abi {

struct OffloadEntry {
  static constexpr uint16_t CurrentVersion = 1, OpenMpKind = 1;
  static constexpr uint32_t Indirect = 0x8, Requirements = 0x10, VirtualTable = 0x20;
  static constexpr uint64_t ReverseOffload = 0x2, UnifiedSharedMemory = 0x8;

  uint64_t Reserved;
  uint16_t Version, Kind;
  uint32_t Flags;
  void *Address;
  const char *Name;
  uint64_t Bytes, Data;
  void *Auxiliary;
};
static_assert(sizeof(OffloadEntry) == 56);

/// Clang 19 has these in place of OffloadEntry.
struct ShortEntry {
  void *Address;
  const char *Name;
  uint64_t Bytes;
  uint32_t Flags, Data;
};

struct DeviceImage {
  const std::byte *Begin, *End;
  const OffloadEntry *EntriesBegin, *EntriesEnd;
};

struct BinaryDescriptor {
  int32_t ImageCount;
  const DeviceImage *Images;
  const OffloadEntry *EntriesBegin, *EntriesEnd;
};

/// The list items of a construct, as parallel arrays. Names and Mappers may be null.
struct MapArguments {
  void **Bases;
  void **Begins;
  const int64_t *Sizes;
  const uint64_t *Types;
  const char **Names;
  void **Mappers;
};

struct KernelArguments {
  static constexpr uint64_t NoWait = 0x1;
  static constexpr uint32_t NoTeamsConstruct = UINT32_MAX;

  uint32_t Version, Count;
  MapArguments Maps;
  uint64_t TripCount, Flags;
  std::array<uint32_t, 3> Teams, Threads;
  uint32_t DynamicSharedBytes;
};
static_assert(sizeof(KernelArguments) == 104);

} // namespace ferry::abi
