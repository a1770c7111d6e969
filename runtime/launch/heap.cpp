#include "runtime/launch/heap.h"

#include "support/errors.h"

namespace ferry {
namespace {

size_t slabBytes(unsigned Class) {
  const size_t Bytes = size_class::bytes(Class);
  return std::max<size_t>(((64 << 10) - 1) / Bytes, 16) * Bytes;
}

} // namespace

Expected<Block> Heap::allocate(size_t Bytes) {
  Expected<void *> Address = Source.allocate(Kind, Bytes);
  if (!Address)
    return Address.takeError();
  return Block{static_cast<std::byte *>(*Address), Bytes};
}

void Heap::release(const Addresses &Allocations) {
  for (std::byte *Address : Allocations)
    warnOnFailure(Source.free(Kind, Address));
}

Expected<Block> Heap::take(size_t Bytes) {
  if (!pools(Bytes))
    return allocate(Bytes);
  unsigned Class = size_class::of(Bytes);
  bool Small = Class < size_class::SmallCount;
  Bytes = size_class::bytes(Class);
  if (std::scoped_lock Lock(Mutex); !Idle[Class].empty()) {
    Block Reused{Idle[Class].back(), Bytes};
    Idle[Class].pop_back();
    (Small ? IdleSmallBytes : IdleLargeBytes) -= Bytes;
    return Reused;
  }
  if (!Small)
    return allocate(Bytes);

  // The spare byte keeps blocks of two slabs from being neighbours, which one copy might span.
  Expected<Block> Slab = allocate(slabBytes(Class) + 1);
  if (!Slab)
    return Slab;
  --Slab->Bytes;
  std::scoped_lock Lock(Mutex);
  Slabs[Class].push_back(Slab->Address);
  for (size_t Offset = Slab->Bytes - Bytes; Offset; Offset -= Bytes)
    Idle[Class].push_back(Slab->Address + Offset);
  IdleSmallBytes += Slab->Bytes - Bytes;
  return Block{Slab->Address, Bytes};
}

void Heap::discard(Block Unused) {
  constexpr size_t LeastCost = 4096;
  std::unique_lock Lock(Mutex);
  Spent.push_back(Unused.Address);
  if (SpentBytes += std::max(Unused.Bytes, LeastCost); SpentBytes <= SpentLimit)
    return;
  const Addresses Batch = std::exchange(Spent, {});
  SpentBytes = 0;
  Lock.unlock();
  release(Batch);
}

void Heap::giveBack(Block Unused) {
  if (!pools(Unused.Bytes))
    return discard(Unused);
  unsigned Class = size_class::of(Unused.Bytes);
  Addresses Surplus;
  {
    std::scoped_lock Lock(Mutex);
    Idle[Class].push_back(Unused.Address);
    const bool IsSmall = Class < size_class::SmallCount;
    (IsSmall ? IdleSmallBytes : IdleLargeBytes) += Unused.Bytes;
    if (IsSmall && IdleSmallBytes > IdleLimit + 2 * StrandedBytes)
      evictEmptySlabs(Surplus);
    // Slabs that are partly in use cannot go, so what they hold over the limit counts against
    // these.
    const size_t LargeLimit = 2 * IdleLimit - std::clamp(IdleSmallBytes, IdleLimit, 2 * IdleLimit);
    if (IdleLargeBytes > LargeLimit)
      evictLarge(LargeLimit, std::max(Class, size_class::SmallCount), Surplus);
  }
  release(Surplus);
}

void Heap::trim() {
  Addresses Surplus;
  {
    std::scoped_lock Lock(Mutex);
    Surplus.swap(Spent);
    SpentBytes = 0;
    evictLarge(0, size_class::SmallCount, Surplus);
    evictEmptySlabs(Surplus);
  }
  release(Surplus);
}

void Heap::evictLarge(size_t DownTo, unsigned EvictLast, Addresses &Allocations) {
  auto Evict = [&](unsigned Class) {
    for (; IdleLargeBytes > DownTo && !Idle[Class].empty(); Idle[Class].pop_back()) {
      Allocations.push_back(Idle[Class].back());
      IdleLargeBytes -= size_class::bytes(Class);
    }
  };
  for (unsigned Class = size_class::Count; Class-- > size_class::SmallCount;)
    if (Class != EvictLast)
      Evict(Class);
  Evict(EvictLast);
}

void Heap::evictEmptySlabs(Addresses &Allocations) {
  for (unsigned Class = 0; Class < size_class::SmallCount; ++Class) {
    size_t Bytes = slabBytes(Class), BlocksPerSlab = Bytes / size_class::bytes(Class);
    Addresses &Free = Idle[Class];
    std::ranges::sort(Free);
    Addresses KeptSlabs, KeptBlocks;
    for (std::byte *Slab : Slabs[Class]) {
      auto First = std::ranges::lower_bound(Free, Slab);
      auto End = std::ranges::lower_bound(Free, Slab + Bytes);
      if (static_cast<size_t>(End - First) == BlocksPerSlab) {
        Allocations.push_back(Slab);
        IdleSmallBytes -= Bytes;
      } else {
        KeptSlabs.push_back(Slab);
        KeptBlocks.insert(KeptBlocks.end(), First, End);
      }
    }
    Slabs[Class] = std::move(KeptSlabs);
    Free = std::move(KeptBlocks);
  }
  StrandedBytes = IdleSmallBytes;
}

} // namespace ferry
