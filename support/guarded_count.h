// A count that changes only under some lock, or on one thread, and that any thread may read.
#pragma once

#include <atomic>
#include <cstdint>

namespace ferry {

/// Its writers take turns, so a change needs no atomic instruction.
class GuardedCount {
public:
  void add(int64_t Change) { Count.store(value() + Change, std::memory_order_release); }
  uint64_t value() const { return Count.load(std::memory_order_acquire); }

private:
  std::atomic<uint64_t> Count{0};
};

} // namespace ferry
