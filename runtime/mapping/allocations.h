// What the program's routines have allocated on one device, and where in the program.
#pragma once

#include "support/fifo.h"

#include <ferry/plugin.h>

#include <absl/container/btree_map.h>
#include <mutex>

namespace ferry {

struct Allocation {
  void *Address;
  size_t Bytes;
  plugin::MemoryKind Asked, Kind;
  /// Return addresses in the program. The second is null while it is live.
  const void *MadeAt, *FreedAt = nullptr;
};

/// Threads: any.
class Allocations {
public:
  void add(const Allocation &Made);
  /// Ends the live allocation that starts at \p Address, if that is of the kind \p Asked.
  std::optional<Allocation> take(void *Address, plugin::MemoryKind Asked, const void *Caller);
  std::vector<Allocation> takeAll();

  /// The live one that holds \p Address.
  std::optional<Allocation> around(const void *Address);
  /// The latest that started at \p Address, if it was freed lately.
  std::optional<Allocation> freed(const void *Address);

private:
  std::mutex Mutex;
  absl::btree_map<const void *, Allocation> Live;
  Fifo<Allocation> Freed;
};

} // namespace ferry
