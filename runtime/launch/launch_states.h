// The buffers that give each launch device state of its own.
#pragma once

#include "runtime/launch/size_class.h"

#include <ferry/error.h>

#include <cstdint>
#include <vector>

namespace ferry {

class Stream;

/// One stream's abi::LaunchState buffers. A buffer goes to a new launch only when the ticket of
/// its last one is done. Kernels leave it ready, so a warm launch costs no copy.
/// Threads: the stream's holder. Ownership: keeps its blocks for as long as the stream lasts.
class LaunchStates {
public:
  struct Buffer {
    Block Memory;
    size_t ReductionBytes = 0;
    /// The caller sets this to the launch's sequence number.
    uint64_t LastUse = 0;
    /// The caller clears this if the kernel might leave its counters unreset.
    bool Ready = false;
  };

  /// The result is good until the next call.
  Expected<Buffer *> take(Stream &On, size_t ReductionBytes);

private:
  Expected<Buffer *> findIdle(Stream &On);

  std::vector<Buffer> Buffers;
};

} // namespace ferry
