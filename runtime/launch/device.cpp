#include "runtime/launch/device.h"

#include "support/errors.h"

#include <cstring>
#include <pthread.h>

namespace ferry {

Device::Device(int Number, std::unique_ptr<plugin::Device> Plugged, const Settings &Chosen)
    : Number(Number), Native(std::move(Plugged)), Info(Native->info()), Chosen(Chosen),
      DeviceHeap(*Native, plugin::MemoryKind::Device, Chosen.PoolBytes, Chosen.ReusesMemory),
      PinnedHeap(*Native, plugin::MemoryKind::Pinned, Chosen.PoolBytes) {
  [[maybe_unused]] static const int Watched = pthread_atfork(nullptr, nullptr, [] { ++Forks; });
}

Error Device::describeFork() {
  return failure("a forked child cannot use its parent's GPU: fork before the first offload");
}

std::string Device::describe() const {
  return format("device {} ({}, {})", Number, Info.Name, Info.Arch);
}

Expected<Stream *> Device::makeStream() {
  if (std::scoped_lock Lock(OpenMutex); !IsOpen) {
    FERRY_TRY(Native->open(
        {Chosen.StackBytes, Chosen.HeapBytes, static_cast<unsigned>(Chosen.HsaQueues)}));
    IsOpen = true;
    ForksAtOpen = Forks;
  }
  Expected<std::unique_ptr<plugin::Stream>> Made = Native->makeStream();
  if (lacksMemory(Made)) {
    releaseIdleMemory();
    Made = Native->makeStream();
  }
  if (!Made)
    return Made.takeError();
  std::scoped_lock Lock(StreamsMutex);
  Streams.push_back(std::make_unique<Stream>(*this, Streams.size(), std::move(*Made)));
  if (Streams.size() == 2)
    HasSeveralStreams = true;
  return Streams.back().get();
}

Expected<Stream *> Device::leaseToThread() {
  if (!Leases) {
    // A key's destructor runs after those of thread_local objects, which may still offload, and
    // runs again if a later one leases anew. The main thread's never runs, which suits atexit.
    static pthread_key_t Key;
    static const int KeyError = pthread_key_create(&Key, endLeases);
    auto Fresh = std::make_unique<ThreadLeases>();
    if (int Code = KeyError ? KeyError : pthread_setspecific(Key, Fresh.get()))
      return failure("keeping a stream for this thread: {}", std::strerror(Code));
    Leases = Fresh.release();
  }
  Stream *&Lease = (*Leases)[Number];
  if (std::scoped_lock Lock(StreamsMutex); !Unleased.empty()) {
    Lease = Unleased.back();
    Unleased.pop_back();
    return Lease;
  }
  Expected<Stream *> Made = makeStream();
  if (Made)
    Lease = *Made;
  return Made;
}

void Device::endLeases(void *OfEndingThread) {
  std::unique_ptr<ThreadLeases> Ended(static_cast<ThreadLeases *>(OfEndingThread));
  Leases = nullptr;
  for (Stream *Lease : *Ended)
    if (Lease) {
      std::scoped_lock Lock(Lease->device().StreamsMutex);
      Lease->device().Unleased.push_back(Lease);
    }
}

std::vector<Stream *> Device::streams() {
  std::vector<Stream *> All;
  std::scoped_lock Lock(StreamsMutex);
  All.reserve(Streams.size());
  for (const std::unique_ptr<Stream> &Each : Streams)
    All.push_back(Each.get());
  return All;
}

void Device::releaseIdleMemory() {
  for (Stream *Each : streams())
    Each->flushPools();
  DeviceHeap.trim();
  PinnedHeap.trim();
}

} // namespace ferry
