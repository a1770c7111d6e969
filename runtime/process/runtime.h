// The process's libraries and devices.
#pragma once

#include "runtime/launch/device_finder.h"
#include "runtime/mapping/data_environment.h"
#include "runtime/process/libomp.h"

#include <map>

namespace ferry {

/// Devices are found on first use, and again after a library arrives; their numbers never change.
/// Threads: any. Ownership: never destroyed, since programs offload from exit handlers, and from
/// threads that outlive main.
class Runtime {
public:
  static Runtime &get() {
    static auto *Only = new Runtime;
    return *Only;
  }

  /// \p Key identifies the binary. These two run under the loader's lock, so they wait for no
  /// thread that may need it.
  void add(const void *Key, const std::shared_ptr<Library> &Added);
  void remove(const void *Key);
  /// Null if \p Key is not registered.
  std::shared_ptr<Library> library(const void *Key);
  std::vector<std::shared_ptr<Library>> libraries();

  int deviceCount() {
    if (Discovered.load(std::memory_order_acquire) != Registered.load(std::memory_order_acquire))
        [[unlikely]]
      discover();
    return Count.load(std::memory_order_acquire);
  }
  const std::atomic<int> &liveDeviceCount() const { return Count; }
  /// \p Number is below a result of deviceCount().
  DataEnvironment &device(int Number) { return *Devices[Number]; }

  /// The device of a construct, or null if the construct is to run on the host.
  DataEnvironment *deviceForConstruct(int64_t Number, SourcePlace Place);
  /// The device of a routine, or null for the host.
  Expected<DataEnvironment *> deviceForRoutine(int Number);

  Expected<KernelRef> findKernel(Stream &On, const void *RegionId);
  /// Loads the image of the library that has \p HostCode. A failure comes again at its first
  /// kernel.
  void loadLibraryOf(const void *HostCode, Stream &On);

private:
  struct Region {
    std::shared_ptr<Library> Owner;
    const Symbol *Code;
  };

  Runtime() = default;
  void discover();
  void reportNoDevice(SourcePlace Place);
  static Error noSuchDevice(int64_t Number, int Devices);

  std::mutex LibrariesMutex;
  std::vector<std::pair<const void *, std::shared_ptr<Library>>> Libraries;
  /// Libraries that share an inline function may share its region id; any of them will do.
  std::multimap<const void *, Region> Regions;
  /// Only then can an unknown region be one that the process's exit has overtaken.
  bool AnyRemoved = false;

  /// Never held across a call of the loader, since a library's constructor may offload.
  std::mutex DiscoveryMutex;
  /// While it is held, no registered library is closed, so their images can be read.
  std::mutex ClosingMutex;
  std::once_flag SettingsRead;
  Settings Chosen;
  DeviceFinder Finder{Chosen};
  std::atomic<bool> WarnedOfFallback{false};

  /// Counts of registrations: all of them, and those that discover() has seen.
  std::atomic<uint64_t> Registered{1}, Discovered{0};
  std::atomic<int> Count{0};
  std::array<std::unique_ptr<DataEnvironment>, MaxDevices> Devices;
};

/// Ends the program with \p Failure, behind the construct's place if that is known.
[[noreturn]] void fatalAt(SourcePlace Place, Error Failure);

} // namespace ferry
