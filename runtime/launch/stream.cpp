#include "runtime/launch/stream.h"

#include "runtime/launch/device.h"
#include "support/errors.h"
#include "support/scratch_list.h"

#include <cstring>

namespace ferry {
namespace {

using plugin::HostMemory;

/// A construct with very many small items waits here rather than pin memory for them all.
constexpr size_t MostStagingInFlight = 8 << 20;

} // namespace

Expected<bool> Ticket::poll() const {
  if (done())
    return true;
  Expected<bool> Complete = On->Native->query(Sequence);
  if (Complete && *Complete)
    On->unpackCompleted();
  return Complete;
}

Error Ticket::wait() const {
  if (done())
    return {};
  FERRY_TRY(On->Native->wait(Sequence));
  On->unpackCompleted();
  return {};
}

Stream::Stream(Device &Owner, unsigned Id, std::unique_ptr<plugin::Stream> Native)
    : Owner(Owner), Id(Id), StagesCopies(Owner.info().PrefersPinnedCopies),
      Native(std::move(Native)), DeviceMemory(Owner.DeviceHeap), PinnedMemory(Owner.PinnedHeap) {}

Error Stream::finish() {
  FERRY_TRY(tail().wait());
  collect();
  return {};
}

Error Stream::orderAfter(Ticket Other) {
  if (Other.done())
    return {};
  return Native->orderAfter({Other.On->Native.get(), Other.Sequence});
}

Error Stream::copyToDevice(void *To, const void *From, size_t Bytes) {
  if (!stages(Bytes))
    return reclaiming([&] { return Native->copyToDevice(To, From, Bytes, HostMemory::Unknown); });
  Expected<Block> Staging = takeStaging(Bytes);
  if (!Staging)
    return Staging.takeError();
  std::memcpy(Staging->Address, From, Bytes);
  Error Result = Native->copyToDevice(To, Staging->Address, Bytes, HostMemory::Pinned);
  freePinnedAfterTail(*Staging);
  return Result;
}

Error Stream::upload(void *To, const void *From, size_t Bytes) {
  FERRY_TRY(copyToDevice(To, From, Bytes));
  return stages(Bytes) ? Error() : tail().wait();
}

Error Stream::copyToHost(void *To, const void *From, size_t Bytes) {
  if (!stages(Bytes))
    return reclaiming([&] { return Native->copyToHost(To, From, Bytes, HostMemory::Unknown); });
  Expected<Block> Staging = fetch(From, Bytes);
  if (!Staging)
    return Staging.takeError();
  addUnpack({tail().Sequence, To, Staging->Address, Bytes});
  freePinnedAfterTail(*Staging);
  return {};
}

void Stream::addUnpack(Unpack Next) {
  std::scoped_lock Lock(UnpackMutex);
  Unpacks.push_back(std::move(Next));
  OldestUnpack.store(Unpacks.front().Sequence, std::memory_order_release);
}

Expected<Block> Stream::fetch(const void *From, size_t Bytes) {
  Expected<Block> Staging = takeStaging(Bytes);
  if (!Staging)
    return Staging;
  if (Error Failure = Native->copyToHost(Staging->Address, From, Bytes, HostMemory::Pinned)) {
    freePinned(*Staging);
    return Failure;
  }
  return Staging;
}

void Stream::unpackCompleted() {
  if (OldestUnpack.load(std::memory_order_acquire) == NothingToUnpack)
    return;
  std::scoped_lock Lock(UnpackMutex);
  auto Next = Unpacks.begin();
  for (; Next != Unpacks.end() && Native->knownComplete(Next->Sequence); ++Next)
    if (Next->Scatter) [[unlikely]]
      Next->Scatter();
    else
      std::memcpy(Next->To, Next->From, Next->Bytes);
  if (Next == Unpacks.end())
    clearScratch(Unpacks);
  else
    Unpacks.erase(Unpacks.begin(), Next);
  OldestUnpack.store(Unpacks.empty() ? NothingToUnpack : Unpacks.front().Sequence,
                     std::memory_order_release);
}

void Stream::dropUnpacks() {
  std::scoped_lock Lock(UnpackMutex);
  Unpacks.clear();
  OldestUnpack.store(NothingToUnpack, std::memory_order_release);
}

void Stream::flushPools() {
  uint64_t Done = doneThrough();
  States.releaseIdle(Done, DeviceMemory);
  DeviceMemory.flush(Done);
  PinnedMemory.flush(Done);
}

Expected<Block> Stream::takeStaging(size_t Bytes) {
  // A forked child may not have its parent's pinned pages at all.
  FERRY_TRY(Owner.refuseForkedChild());
  if (PinnedMemory.waitingBytes() > MostStagingInFlight)
    FERRY_TRY(finish());
  return take(PinnedMemory, Bytes);
}

} // namespace ferry
