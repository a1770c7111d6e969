// An image on one device.
#pragma once

#include "runtime/tooling/observer.h"
#include "support/files.h"
#include <ferry/device_abi.h>

#include <ferry/plugin.h>

#include <map>

namespace ferry {

class Stream;

/// Something that exists on both sides, under a host address and a name in the image.
struct Symbol {
  void *Host;
  std::string Name;
  size_t Bytes = 0;
  /// The image's symbol is a pointer to the device's version of the host function.
  bool IsIndirectFunction = false;
  /// The variable gets the host's value when the image is loaded.
  bool StartsAsOnHost = false;
};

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
  /// Loads the best of \p Images that the stream's device takes, or else compiles their IR. Then
  /// sets its device runtime up, and runs its constructors. The \p Seeded variables get their host
  /// values before that.
  static Expected<std::unique_ptr<LoadedImage>> load(std::span<const plugin::Image> Images,
                                                     Stream &On, unsigned NumDevices,
                                                     std::span<const Symbol *const> Seeded);

  LoadedImage(plugin::Device &Target, std::shared_ptr<const Blob> Compiled,
              std::unique_ptr<plugin::Module> Native, ElfFile Elf)
      : Target(Target), Compiled(std::move(Compiled)), Native(std::move(Native)), Elf(Elf) {}
  ~LoadedImage();

  /// Those of the device's variables, at most once.
  void runDestructors();

  /// The kernel lasts as long as this image.
  Expected<const Kernel *> kernel(const std::string &Name);
  Expected<void *> variable(const std::string &Name, size_t Bytes);

private:
  Error setUp(Stream &On, unsigned NumDevices, std::span<const Symbol *const> Seeded);
  /// Says whether the image has the global.
  template <typename T> Expected<bool> writeIfPresent(Stream &On, const char *Name, const T &Value);

  plugin::Device &Target;
  /// The bytes of the next two, unless they are the program's own.
  std::shared_ptr<const Blob> Compiled;
  std::unique_ptr<plugin::Module> Native;
  ElfFile Elf;
  bool KnowsLaunchState = false;
  /// What the observers were told when it was loaded.
  std::optional<ImageEvent> Told;
  /// The process that has run the constructors, until the destructors have run; else zero.
  int ConstructedBy = 0;
  std::map<std::string, Kernel> Kernels;
};

} // namespace ferry
