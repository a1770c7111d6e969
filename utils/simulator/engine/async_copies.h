// Copies from global to shared memory that a kernel starts and later waits for. Each happens at the
// wait that covers it, and until then its destination holds junk.
#pragma once

#include "utils/simulator/engine/monitor.h"
#include "utils/simulator/engine/site.h"

#include <vector>

namespace ferry::sim {

/// Those of one thread, or of one wave. The running thread calls these; none ends its turn.
class AsyncCopies {
public:
  /// Groups are numbered from 0. Gives the number of the one that this closes.
  uint32_t mark() { return Marks++; }
  uint32_t openGroup() const { return Marks; }

  /// Reads \p SourceBytes, and fills the rest of \p Bytes with zeros.
  void start(const Site &At, uint32_t Group, uint64_t To, uint64_t From, uint32_t Bytes,
             uint32_t SourceBytes);
  /// Completes all closed groups but the \p Newest.
  void wait(uint32_t Newest, bool AreOfWave = false);

  /// For the checker: the start of a copy that has yet to write \p Address, or null.
  const CopyNote *findPending(uint64_t Address) const;

private:
  struct Copy {
    const Site *At;
    uint64_t To, From;
    uint32_t Group, Bytes, SourceBytes;
    CopyNote Started = {};
  };
  std::vector<Copy> Pending;
  uint32_t Marks = 0;
};

} // namespace ferry::sim
