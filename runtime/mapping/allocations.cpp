#include "runtime/mapping/allocations.h"

namespace ferry {

void Allocations::add(const Allocation &Made) {
  std::scoped_lock Lock(Mutex);
  Live.insert_or_assign(Made.Address, Made);
}

std::optional<Allocation> Allocations::take(void *Address, plugin::MemoryKind Asked,
                                            const void *Caller) {
  constexpr size_t RememberedFrees = 256;
  std::scoped_lock Lock(Mutex);
  const auto Found = Live.find(Address);
  if (Found == Live.end() || Found->second.Asked != Asked)
    return std::nullopt;
  Found->second.FreedAt = Caller;
  if (Freed.size() == RememberedFrees)
    Freed.pop();
  Freed.push(Found->second);
  Live.erase(Found);
  return Freed.back();
}

std::vector<Allocation> Allocations::takeAll() {
  std::scoped_lock Lock(Mutex);
  std::vector<Allocation> All;
  for (const auto &[Address, Made] : std::exchange(Live, {}))
    All.push_back(Made);
  return All;
}

std::optional<Allocation> Allocations::around(const void *Address) {
  std::scoped_lock Lock(Mutex);
  auto After = Live.upper_bound(Address);
  if (After == Live.begin())
    return std::nullopt;
  const Allocation &Below = (--After)->second;
  const size_t Offset =
      reinterpret_cast<uintptr_t>(Address) - reinterpret_cast<uintptr_t>(Below.Address);
  return Offset < Below.Bytes ? std::optional(Below) : std::nullopt;
}

std::optional<Allocation> Allocations::freed(const void *Address) {
  std::scoped_lock Lock(Mutex);
  std::optional<Allocation> Latest;
  for (const Allocation &Each : Freed)
    if (Each.Address == Address)
      Latest = Each;
  return Latest;
}

} // namespace ferry
