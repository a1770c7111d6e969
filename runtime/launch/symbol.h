#pragma once

#include <span>
#include <string>

namespace ferry {

/// Something that exists on both sides, under a host address and a name in the image.
struct Symbol {
  void *Host;
  std::string Name;
  size_t Bytes = 0;
  /// The image's symbol is a pointer to the device's version of the host function.
  bool IsIndirectFunction = false;
  /// The variable gets the host's value when the image is loaded.
  bool StartsAsOnHost = false;
  /// The image's symbol is a pointer to the device's version of this virtual table.
  bool IsBehindPointer = false;
};

/// What a library has on both sides, apart from its kernels.
struct SharedSymbols {
  std::span<const Symbol> Variables, VirtualTables;
};

} // namespace ferry
