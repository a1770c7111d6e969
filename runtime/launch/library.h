// An executable or shared object that has device code.
#pragma once

#include "runtime/image/compilers.h"
#include "runtime/launch/kernel_cache.h"
#include "runtime/launch/loaded_image.h"
#include "support/loaded_file.h"
#include "support/settings.h"

#include <condition_variable>
#include <mutex>

namespace ferry {

/// Loads itself on a device when a kernel or a variable of its own is first used there, so a
/// thread never waits for a library that it does not use, which another may be closing.
/// Threads: any. Ownership: shared by the registry and by unfinished constructs. The last of them
/// unloads the images, so that never happens under a running kernel.
class Library : public std::enable_shared_from_this<Library> {
public:
  /// \p NumDevices outlives the library.
  explicit Library(const std::atomic<int> &NumDevices) : NumDevices(NumDevices) {}

  // Constant once the library is registered.
  std::vector<plugin::Image> Images;
  LoadedFile File;
  const CompilerAbi *Compiler = nullptr;
  std::vector<Symbol> Kernels, Variables, VirtualTables;
  /// Kernels that are Ferry's, and no region's.
  std::vector<Symbol> Helpers;
  /// The bits of its `requires` directives.
  uint64_t Requirements = 0;
  /// Why the library cannot run on any device, or empty.
  std::string Refusal;

  /// A reference that the stream's KernelCache can keep until retire().
  Expected<KernelRef> kernel(Stream &On, const Symbol &Wanted);
  Expected<void *> deviceAddress(Stream &On, const Symbol &Variable);
  void retire();
  /// At exit: ends the device variables' lives, but leaves the images to threads that still run.
  void runDestructors();

  bool isRunningOn(int Device);
  /// The next use on \p Device loads the image afresh. No construct may be using it there.
  void unload(int Device);

private:
  struct OnDevice {
    std::mutex Mutex;
    std::unique_ptr<LoadedImage> Image;
    bool IsLoading = false;
    std::condition_variable Settled;
  };
  /// \p Lock holds the slot's mutex, but not while a thread loads, which may mean compiling.
  Error ensureLoaded(OnDevice &Slot, std::unique_lock<std::mutex> &Lock, Stream &On);

  const std::atomic<int> &NumDevices;
  std::array<OnDevice, MaxDevices> Slots;

  std::mutex RefsMutex;
  std::multimap<int, KernelRef> RefsByDevice;
  bool Retired = false;
};

} // namespace ferry
