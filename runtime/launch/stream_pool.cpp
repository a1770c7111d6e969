#include "runtime/launch/stream_pool.h"

#include "support/scratch_list.h"

namespace ferry {

void StreamPool::giveBack(Block Unused) {
  if (std::scoped_lock Guard(Lock); CachedBytes + Unused.Bytes <= CacheLimit) [[likely]] {
    Cached[size_class::of(Unused.Bytes)].push_back(Unused.Address);
    CachedBytes += Unused.Bytes;
    return;
  }
  Behind.giveBack(Unused);
}

void StreamPool::giveBackAfter(Block Busy, uint64_t LastUse) {
  std::scoped_lock Guard(Lock);
  if (2 * FirstWaiting >= Queue.size())
    Queue.erase(Queue.begin(), Queue.begin() + std::exchange(FirstWaiting, 0));
  Queue.push_back({Busy, LastUse});
  WaitingBytes.store(waitingBytes() + Busy.Bytes, std::memory_order_relaxed);
}

void StreamPool::collect(uint64_t DoneThrough) {
  while (waitingBytes()) {
    Block Unused;
    {
      std::scoped_lock Guard(Lock);
      if (FirstWaiting == Queue.size() || Queue[FirstWaiting].LastUse > DoneThrough)
        return;
      Unused = Queue[FirstWaiting++].Memory;
      WaitingBytes.store(waitingBytes() - Unused.Bytes, std::memory_order_relaxed);
      if (FirstWaiting == Queue.size()) {
        clearScratch(Queue);
        FirstWaiting = 0;
      }
    }
    giveBack(Unused);
  }
}

void StreamPool::flush(uint64_t DoneThrough) {
  collect(DoneThrough);
  decltype(Cached) Taken;
  {
    std::scoped_lock Guard(Lock);
    Taken.swap(Cached);
    CachedBytes = 0;
  }
  for (unsigned Class = 0; Class < size_class::Count; ++Class)
    for (std::byte *Address : Taken[Class])
      Behind.giveBack({Address, size_class::bytes(Class)});
}

} // namespace ferry
