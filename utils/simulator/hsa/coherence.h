#pragma once

#include "utils/simulator/hsa/objects.h"

#include <set>
#include <unordered_map>

namespace ferry::sim::hsa {

/// What each GPU's caches hide from the host, from copies and from other GPUs (H10, H17, H27). As
/// on hardware, a fence acts on the whole GPU, whichever packet carries it. Guarded by the
/// scheduler's lock.
class Coherence {
public:
  explicit Coherence(AddressSpace &Memory) : Memory(Memory) {}

  void packetStarts(Task &T);
  void kernelAccesses(Task &T, const std::shared_ptr<Buffer> &B, bool Writes);
  void packetEnds(Task &T);
  /// Carries out a copy that bypasses the caches.
  void copy(const Operand &To, const Operand &From);
  /// Such a copy or a fill has written \p To.
  void noteWrite(const Operand &To);
  void hostAcquires(Signal &S);
  void forget(const std::shared_ptr<Buffer> &B);

private:
  /// The times are values of Now.
  struct Cache {
    uint64_t AgentAcquire = 0, AgentRelease = 0, SystemAcquire = 0, SystemRelease = 0;
    /// Written since the last release at system scope.
    std::set<std::shared_ptr<Buffer>> Dirty;
    /// What copies have written since the last acquire at system scope, as the end of each
    /// beginning.
    std::map<uint64_t, uint64_t> Unacquired;
  };

  void accessDeviceMemory(const Task &T, const std::shared_ptr<Buffer> &B, bool Writes);
  void accessCoarseHostMemory(const Task &T, const std::shared_ptr<Buffer> &B, bool Writes);
  void releaseToSystem(Cache &Own);

  AddressSpace &Memory;
  std::unordered_map<const Agent *, Cache> Caches;
  uint64_t Now = 0;
};

} // namespace ferry::sim::hsa
