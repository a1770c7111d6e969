// The packet processor's side of a queue's ring.
#pragma once

#include "utils/simulator/hsa/objects.h"

namespace ferry::sim::hsa {

struct Driver;

/// Junk, with an INVALID header.
void resetSlot(Packet &Slot);
/// Reports a write to a slot that nobody has claimed since it was reset.
void checkSlotIsUntouched(const Queue &Q, uint64_t Index);
bool isPublished(const Queue &Q, uint64_t Index);

/// Submits the published packets of all queues, and advances. Lazy mode goes only as far as each
/// doorbell says.
void fetchPackets(Driver &D);

/// Frees the slot of a packet that starts.
void consumePacket(Queue &Q, const Task &T);

} // namespace ferry::sim::hsa
