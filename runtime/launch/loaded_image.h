// An image on one device.
#pragma once

#include "runtime/abi/device_abi.h"
#include "support/elf_file.h"

#include <ferry/plugin.h>

#include <map>

namespace ferry {

class Stream;

struct Kernel {
  std::string Name;
  std::unique_ptr<plugin::Kernel> Native;
  /// All zero, which reads as Bare, for a kernel that has none.
  abi::KernelEnvironment Environment{};
  /// Its device runtime is Ferry's, and not one that knows only LLVM's launch environment.
  bool KnowsLaunchState = false;
};

/// Threads: its Library lets one thread at a time in.
class LoadedImage {
public:
  /// Loads the best of \p Images that the stream's device takes, and sets its device runtime up.
  static Expected<std::unique_ptr<LoadedImage>> load(std::span<const plugin::Image> Images,
                                                     Stream &On, unsigned NumDevices);

  LoadedImage(std::unique_ptr<plugin::Module> Native, ElfFile Elf)
      : Native(std::move(Native)), Elf(Elf) {}

  /// The kernel lasts as long as this image.
  Expected<const Kernel *> kernel(const std::string &Name);
  Expected<void *> variable(const std::string &Name, size_t Bytes);

private:
  Error setUp(Stream &On, unsigned NumDevices);
  /// Says whether the image has the global.
  template <typename T> Expected<bool> writeIfPresent(Stream &On, const char *Name, const T &Value);

  std::unique_ptr<plugin::Module> Native;
  ElfFile Elf;
  bool KnowsLaunchState = false;
  std::map<std::string, Kernel> Kernels;
};

} // namespace ferry
