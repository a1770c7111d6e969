#include "runtime/mapping/packer.h"

#include <cstring>

namespace ferry {

std::unique_ptr<Pack> Pack::dropUser(Stream &On) {
  if (Users.fetch_sub(1, std::memory_order_acq_rel) != 1)
    return nullptr;
  On.free(Storage);
  return std::unique_ptr<Pack>(this);
}

Error Packer::open(Stream &On, size_t Bytes) {
  Expected<Block> Storage = On.allocate(Bytes);
  if (!Storage)
    return Storage.takeError();
  Open = Spare ? Spare.release() : new Pack;
  Open->Storage = *Storage;
  Open->Users.store(1, std::memory_order_relaxed);
  Mirror.resize(Bytes);
  Free = {0, Bytes};
  Written = Wanted = {};
  IsFilling = true;
  return {};
}

std::byte *Packer::take(size_t Bytes, bool ComesBack) {
  const size_t Slot = slotBytes(Bytes);
  if (!IsFilling || Slot > Free.End - Free.Begin)
    return nullptr;
  return Open->Storage.Address +
         (ComesBack ? Free.End -= Slot : std::exchange(Free.Begin, Free.Begin + Slot));
}

bool Packer::absorb(void *To, const void *From, size_t Bytes) {
  if (!IsFilling || !holds(To))
    return false;
  std::memcpy(&Mirror[offsetOf(To)], From, Bytes);
  Written.cover(offsetOf(To), Bytes);
  return true;
}

Error Packer::send(Stream &On) {
  if (!Written.End)
    return {};
  return On.upload(Open->Storage.Address + Written.Begin, &Mirror[Written.Begin],
                   Written.End - Written.Begin);
}

Error Packer::fetch(Stream &On) {
  if (!Open || !Wanted.End)
    return {};
  Expected<Block> Copy = On.fetch(Open->Storage.Address + Wanted.Begin, Wanted.End - Wanted.Begin);
  if (Copy)
    Fetched = *Copy;
  return Copy.takeError();
}

void Packer::releasePack(Stream &On) {
  if (Fetched.Address)
    On.freePinned(std::exchange(Fetched, {}));
  Spare = std::exchange(Open, nullptr)->dropUser(On);
  IsFilling = false;
}

} // namespace ferry
