// The firstprivate objects that travel with a launch, as its last parameters.
#pragma once

#include "runtime/mapping/map_item.h"

#include <ferry/compiler_abi.h>

#include <span>
#include <vector>

namespace ferry {

/// Threads: its construct's. It keeps its memory from one construct to the next.
class Cargo {
public:
  /// If each of the \p Wanted parameters is a firstprivate item of that size, gives those items
  /// their PrivateCopy here, and returns true.
  bool take(std::span<MapItem> Items, std::span<const abi::CarriedParameter> Wanted);
  /// Makes the copy at once, if \p To is here.
  bool absorb(void *To, const void *From, size_t Bytes);

  std::span<const uint64_t> words() const { return Words; }
  void clear() { Words.clear(); }

private:
  std::vector<uint64_t> Words;
};

} // namespace ferry
