// An image on one device.
#pragma once

#include "runtime/launch/twins.h"
#include "runtime/tooling/observer.h"
#include "support/files.h"
#include <ferry/device_abi.h>

#include <ferry/plugin.h>

#include <map>
#include <unordered_map>

namespace ferry {

class Stream;

struct Kernel {
  std::string Name;
  std::unique_ptr<plugin::Kernel> Native;
  /// All zero, which reads as Bare, for a kernel that has none.
  abi::KernelEnvironment Environment{};
  /// All zero for a kernel on the general runtime.
  abi::LoweredKernel Lowered{};
  /// Its device runtime is Ferry's, and not one that knows only LLVM's launch environment.
  bool KnowsLaunchState = false;
  /// See abi::AtomicParametersSuffix.
  uint64_t AtomicParameters = 0;
  /// Null unless it has a twin that takes the Carried parameters by value.
  std::unique_ptr<Kernel> Carrier = nullptr;
  std::vector<abi::CarriedParameter> Carried = {};
};

/// Threads: its Library lets one thread at a time in.
class LoadedImage {
public:
  /// Loads the best of \p Images that the stream's device takes, or else compiles their IR. Then
  /// sets its device runtime up, and runs its constructors. With \p ImagesMayGo, it keeps a copy.
  static Expected<std::unique_ptr<LoadedImage>> load(std::span<const plugin::Image> Images,
                                                     bool ImagesMayGo, Stream &On,
                                                     unsigned NumDevices, SharedSymbols Shared);

  LoadedImage(plugin::Device &Target, std::shared_ptr<const Blob> Compiled,
              std::unique_ptr<plugin::Module> Native, ElfFile Elf);
  ~LoadedImage();

  /// Those of the device's variables, at most once.
  void runDestructors();

  /// The kernel lasts as long as this image.
  Expected<const Kernel *> kernel(const std::string &Name);
  Expected<void *> variable(const std::string &Name, size_t Bytes);

private:
  Error setUp(Stream &On, unsigned NumDevices, SharedSymbols Shared);
  /// Gives LLVM's own device runtime what it expects of the host.
  Error serveLlvmRuntime(Stream &On, SharedSymbols Shared, abi::DeviceEnvironment &Environment);
  Expected<void *> reserve(Stream &On, size_t Bytes);
  /// Reserves a copy, or gives null for no \p Contents.
  Expected<void *> keep(Stream &On, ByteSpan Contents);
  /// Says whether the image has the global.
  template <typename T> Expected<bool> writeIfPresent(Stream &On, const char *Name, const T &Value);
  /// The variable that is named as the kernel is, with \p Suffix. Empty if there is none.
  ByteSpan noteOn(const std::string &Kernel, const char *Suffix) const;

  plugin::Device &Target;
  /// The bytes of the next two, unless they are the program's own.
  std::shared_ptr<const Blob> Compiled;
  std::unique_ptr<plugin::Module> Native;
  ElfFile Elf;
  /// The variables that describe kernels, so that no first launch searches the symbol table.
  std::unordered_map<std::string_view, ByteSpan> KernelNotes;
  /// Device memory that lasts as long as the image.
  std::vector<void *> Reserved;
  bool KnowsLaunchState = false;
  /// What the observers were told when it was loaded.
  std::optional<ImageEvent> Told;
  /// The process that has run the constructors, until the destructors have run; else zero.
  int ConstructedBy = 0;
  std::map<std::string, Kernel> Kernels;
};

} // namespace ferry
