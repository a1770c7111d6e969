// One stream's memory of the kernels that it has launched.
#pragma once

#include <absl/container/btree_map.h>

#include <memory>

namespace ferry {

struct Kernel;

/// Keeps a kernel's library loaded. Each stream's references have a count of their own, so threads
/// that launch one kernel write to no common memory.
using KernelRef = std::shared_ptr<const Kernel>;

/// Spares a warm launch the registry and its lock. An entry expires when its library is
/// unregistered, so a region id that a later library reuses is looked up afresh.
/// Threads: the stream's holder.
class KernelCache {
public:
  KernelRef find(const void *RegionId) const {
    auto Found = Entries.find(RegionId);
    return Found == Entries.end() ? nullptr : Found->second.lock();
  }

  void remember(const void *RegionId, const KernelRef &Code) {
    Entries[RegionId] = Code;
    if (Entries.size() < SweepAt)
      return;
    absl::erase_if(Entries, [](const auto &Entry) { return Entry.second.expired(); });
    SweepAt = 2 * Entries.size() + 1;
  }

private:
  absl::btree_map<const void *, std::weak_ptr<const Kernel>> Entries;
  size_t SweepAt = 1;
};

} // namespace ferry
