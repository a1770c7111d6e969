// A numbered device, and the streams that it lends out.
#pragma once

#include "runtime/launch/stream.h"
#include "support/settings.h"

namespace ferry {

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
    return Info.PrefersPinnedCopies && DeviceHeap.idleLimit() && !Observers.wantSeparateCopies();
  }
  /// Such as "device 0 (NVIDIA H100, sm_90)".
  std::string describe() const;

  /// The calling thread's stream: leased on first use, and given back when the thread ends.
  Expected<Stream *> threadStream() {
    if (Leases && (*Leases)[Number]) [[likely]]
      return (*Leases)[Number];
    return leaseToThread();
  }

  /// A stream for the caller to keep.
  Expected<Stream *> makeStream();
  std::vector<Stream *> streams();
  bool hasSeveralStreams() const { return HasSeveralStreams.load(std::memory_order_relaxed); }

  /// Fails in a forked child of the process that opened the GPU.
  Error refuseForkedChild() const {
    return Forks == ForksAtOpen || Info.CompletesAtOnce ? Error() : describeFork();
  }

  /// If set, a stream that lacks memory calls it to end deferred constructs whose work is done.
  std::atomic<void (*)(Stream &Starved)> EndsFinishedConstructs{nullptr};
  /// The streams that wait for memory. No deferred construct with large items starts meanwhile.
  std::atomic<unsigned> StarvedStreams{0};

  /// Returns what the pools hold but do not use to the driver.
  void releaseIdleMemory();

private:
  friend Stream;
  using ThreadLeases = std::array<Stream *, MaxDevices>;

  Expected<Stream *> leaseToThread();
  static void endLeases(void *OfEndingThread);
  static Error describeFork();

  /// How many forks lie between the first process and this one.
  static inline constinit unsigned Forks = 0;
  static inline constinit thread_local ThreadLeases *Leases = nullptr;

  const int Number;
  const std::unique_ptr<plugin::Device> Native;
  const plugin::DeviceInfo &Info;
  const Settings &Chosen;
  Heap DeviceHeap, PinnedHeap;

  /// Opening takes a GPU's driver a long time, so it waits for the first stream.
  std::mutex OpenMutex;
  bool IsOpen = false;
  unsigned ForksAtOpen = 0;

  /// Never held across a driver call, so that an ending thread does not wait.
  std::mutex StreamsMutex;
  std::vector<std::unique_ptr<Stream>> Streams;
  std::vector<Stream *> Unleased;
  std::atomic<bool> HasSeveralStreams{false};
};

} // namespace ferry
