#include "runtime/mapping/host_locks.h"

#include "support/errors.h"

#include <map>

namespace ferry {
namespace {

struct Range {
  uintptr_t Begin, OnDevice;
  size_t Locks;
  /// Null if the driver had the memory before.
  plugin::Device *Pinner;
};

struct Registry {
  /// Held across the driver's call, so that nobody uses a range before it is pinned.
  std::mutex Mutex;
  std::map<uintptr_t, Range> ByEnd;
};

Registry &registryOf(const Device &For) {
  static auto *All = new std::array<Registry, static_cast<size_t>(plugin::Vendor::Unknown) + 1>;
  return (*All)[static_cast<size_t>(For.info().Maker)];
}

} // namespace

Expected<void *> lockHost(Device &For, void *Host, size_t Bytes) {
  auto Begin = reinterpret_cast<uintptr_t>(Host);
  if (!Host || !Bytes || Bytes > UINTPTR_MAX - Begin)
    return failure("it needs a host pointer, and the size of the object there");
  Registry &Known = registryOf(For);
  std::scoped_lock Guard(Known.Mutex);
  if (auto Next = Known.ByEnd.upper_bound(Begin);
      Next != Known.ByEnd.end() && Next->second.Begin < Begin + Bytes) {
    auto &[End, Locked] = *Next;
    if (Begin < Locked.Begin || Begin + Bytes > End)
      return failure("the {} bytes at {} lie only partly in the {} bytes that are pinned at {:#x}; "
                     "pin the whole first",
                     Bytes, Host, End - Locked.Begin, Locked.Begin);
    ++Locked.Locks;
    return reinterpret_cast<void *>(Locked.OnDevice + (Begin - Locked.Begin));
  }

  plugin::Device *Pinner = For.native().isDriverMemory(Host) ? nullptr : &For.native();
  Expected<void *> Address = Pinner ? Pinner->pin(Host, Bytes) : Expected<void *>(Host);
  if (Address)
    Known.ByEnd[Begin + Bytes] = {Begin, reinterpret_cast<uintptr_t>(*Address), 1, Pinner};
  return Address;
}

Expected<bool> unlockHost(Device &For, void *Host) {
  auto Address = reinterpret_cast<uintptr_t>(Host);
  Registry &Known = registryOf(For);
  std::scoped_lock Guard(Known.Mutex);
  auto Found = Known.ByEnd.upper_bound(Address);
  if (Found == Known.ByEnd.end() || Found->second.Begin > Address)
    return false;
  if (--Found->second.Locks)
    return true;
  Range Last = Found->second;
  Known.ByEnd.erase(Found);
  if (Last.Pinner)
    FERRY_TRY(Last.Pinner->unpin(reinterpret_cast<void *>(Last.Begin)));
  return true;
}

} // namespace ferry
