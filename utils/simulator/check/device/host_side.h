// What the checker learns from the host's side of a driver. The `note` functions do nothing unless
// checking is on, and need the scheduler's lock.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ferry::sim {
class AddressSpace;
class Scheduler;
struct Allocation;
} // namespace ferry::sim

namespace ferry::sim::check {

/// Lets a tool reach \p Memory, under the lock of \p Work. Both last until the process ends.
void offerToTool(AddressSpace &Memory, Scheduler &Work);

/// \p A is new, or its contents are to be taken as lost.
void noteFresh(const Allocation &A);
void noteFreed(const Allocation &A);
/// \p Into is null for pageable memory.
void noteCopy(const Allocation *Into, const std::byte *To, const std::byte *From, uint64_t Bytes);
void noteFill(const std::byte *To, uint64_t Bytes);

} // namespace ferry::sim::check
