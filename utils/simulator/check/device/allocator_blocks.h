// The blocks that a device runtime's allocators cut from larger memory. The program gets each at an
// address of its own, so that it has bounds and a lifetime; the allocator sees the real one.
#pragma once

#include "utils/simulator/common/finding.h"
#include "utils/simulator/engine/site.h"

#include <vector>

namespace ferry::sim::check {

enum class AllocatorRole : uint32_t {
  /// Returns a block for its last parameter's bytes, from the heap, or for a variable.
  TakesFromHeap,
  TakesForVariable,
  /// Their first parameter is a block.
  Frees,
  Inspects,
};

/// What a function of this name does in the device runtimes that the checker knows.
std::optional<AllocatorRole> allocatorRole(std::string_view Function);

// Services. Site::Variant is the role.
uint64_t exposeBlock(const Site &At, uint64_t Real, uint64_t Bytes);
uint64_t realBlock(const Site &At, uint64_t Exposed);

std::vector<Finding> findHeapLeaks();

} // namespace ferry::sim::check
