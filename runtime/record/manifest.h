// What a record says about its launch. Addresses are those of the device that it was recorded on.
#pragma once

#include "runtime/image/kernel_convention.h"

#include <ferry/error.h>

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::record {

/// A part of an archive's contents.
struct Extent {
  uint64_t Offset = 0, Bytes = 0;
};

/// A range of device memory.
struct Block {
  /// A Table is part of the code. Pointers may lead there, but its bytes are not recorded.
  enum Kind : uint8_t { Data, Variable, Table };

  Kind What = Data;
  uint64_t Address = 0, Bytes = 0;
  /// Of Data, these are encoded as a VariableName and a SourcePlace are. Else Name is a symbol.
  std::string Name = {}, Place = {};
  /// Where its bytes are among the contents.
  uint64_t Offset = 0;
};

/// A word that the runtime knows to be a pointer, and an address in the block that it leads to.
struct Pointer {
  uint64_t Value = 0, Target = 0;
};

/// A virtual table or an indirect function, which kernels find by its host address.
struct HostTwin {
  std::string Name;
  uint64_t Host = 0, Bytes = 0;
  bool IsFunction = false;
};

struct LaunchManifest {
  std::string Kernel, Place, Device, Arch;
  /// Among the launches of the chosen kernels.
  uint64_t Number = 0;
  std::array<uint32_t, 3> Teams{}, Threads{};
  uint64_t TripCount = 0, StackBytes = 0, HeapBytes = 0;
  uint32_t DynamicSharedBytes = 0;
  KernelConvention Convention = KernelConvention::EnvironmentFirst;
  /// Target is zero where only the value is known.
  std::vector<Pointer> Arguments;
  std::vector<Extent> Images;
  std::vector<HostTwin> Twins;
  std::vector<Block> Blocks;
  /// By their own addresses, the pointers that their values would not reveal.
  std::map<uint64_t, Pointer> Attached;
};

struct ResultsManifest {
  /// The checksum of the launch's file.
  std::string Launch;
  /// By their addresses, the pieces that the launch changed.
  std::map<uint64_t, Extent> Changed;
};

std::string encode(const LaunchManifest &Manifest);
std::string encode(const ResultsManifest &Manifest);
/// These fail unless all that the manifest refers to lies within \p ContentsBytes.
Error decode(std::string_view Text, uint64_t ContentsBytes, LaunchManifest &Into);
Error decode(std::string_view Text, uint64_t ContentsBytes, ResultsManifest &Into);

} // namespace ferry::record
