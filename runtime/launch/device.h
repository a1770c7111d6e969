// A numbered device, and the streams that it lends out.
#pragma once

#include "runtime/launch/stream.h"
#include "support/settings.h"

namespace ferry {

/// A stream for deferred regions. Whoever holds the mutex is its holder.
struct alignas(64) DeferredStream {
  std::mutex Mutex;
  /// Null until Device::prepare.
  Stream *Queue = nullptr;
  /// The regions that have borrowed it; more than one only when every stream is taken.
  std::atomic<unsigned> Borrowers{0};

  void giveBack() { Borrowers.fetch_sub(1, std::memory_order_release); }
};

/// Threads: any. Ownership: owns its streams and their memory, and is never destroyed while a
/// thread that has leased a stream is alive.
class Device {
public:
  Device(int Number, std::unique_ptr<plugin::Device> Native, const Settings &Chosen);

  int number() const { return Number; }
  const plugin::DeviceInfo &info() const { return Info; }
  const Settings &settings() const { return Chosen; }
  plugin::Device &native() const { return *Native; }
  /// Whether small items may share a block and a copy.
  bool packs() const {
    return Info.PrefersPinnedCopies && DeviceHeap.idleLimit() && !Observers.wantTimes();
  }
  /// Such as "device 0 (NVIDIA H100, sm_90)".
  std::string describe() const;

  /// The calling thread's stream: leased on first use, and given back when the thread ends.
  Expected<Stream *> threadStream() {
    if (Leases && (*Leases)[Number]) [[likely]]
      return (*Leases)[Number];
    return leaseToThread();
  }

  /// An unborrowed stream if there is one, else the least shared. Takes no lock.
  DeferredStream &borrowDeferred();
  bool hasDeferredWork() const;
  size_t streamCount() {
    std::scoped_lock Lock(StreamsMutex);
    return Streams.size();
  }
  /// Gives \p Borrowed its Queue, if it has none yet. The caller holds its mutex.
  Error prepare(DeferredStream &Borrowed);

  /// Whether some library has no machine code for it, so that a first use may have to compile.
  std::atomic<bool> MayCompile{false};

  /// Returns what the pools hold but do not use to the driver.
  void releaseIdleMemory();

private:
  friend Stream;
  using ThreadLeases = std::array<Stream *, MaxDevices>;

  Expected<Stream *> leaseToThread();
  static void endLeases(void *OfEndingThread);
  Expected<Stream *> makeStream();

  static inline constinit thread_local ThreadLeases *Leases = nullptr;

  const int Number;
  const std::unique_ptr<plugin::Device> Native;
  const plugin::DeviceInfo &Info;
  const Settings &Chosen;
  Heap DeviceHeap, PinnedHeap;
  std::vector<DeferredStream> Deferred;

  /// Opening takes a GPU's driver a long time, so it waits for the first stream.
  std::mutex OpenMutex;
  bool IsOpen = false;

  /// Never held across a driver call, so that an ending thread does not wait.
  std::mutex StreamsMutex;
  std::vector<std::unique_ptr<Stream>> Streams;
  std::vector<Stream *> Unleased;
};

} // namespace ferry
