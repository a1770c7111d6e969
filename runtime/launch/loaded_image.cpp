#include "runtime/launch/loaded_image.h"

#include "runtime/image/images.h"
#include "runtime/image/needs.h"
#include "runtime/launch/device.h"
#include "runtime/launch/structors.h"
#include "support/errors.h"

#include <unistd.h>

namespace ferry {

Expected<std::unique_ptr<LoadedImage>> LoadedImage::load(std::span<const plugin::Image> Images,
                                                         Stream &On, unsigned NumDevices,
                                                         std::span<const Symbol *const> Seeded) {
  plugin::Device &Target = On.device().native();
  std::string Refusals;
  for (const plugin::Image *Code : imagesFor(Target, Images)) {
    std::optional<ElfFile> Elf = ElfFile::open(Code->Bytes);
    if (!Elf)
      continue;
    if (Error Unmet = checkNeeds(*Elf))
      return std::move(Unmet).context(format("loading the {} image", Code->Arch));
    Expected<std::unique_ptr<plugin::Module>> Module = Target.load(*Code);
    if (Module.error().is(ErrorKind::WrongImage)) {
      Refusals += format(" (its {} image was refused: {})", Code->Arch, Module.error().message());
      continue;
    }
    if (!Module)
      return Module.takeError().context(format("loading the {} image", Code->Arch));
    auto Loaded = std::make_unique<LoadedImage>(Target, std::move(*Module), *Elf);
    FERRY_TRY(Loaded->setUp(On, NumDevices, Seeded));
    return Loaded;
  }
  return Error(ErrorKind::WrongImage, explainMismatch(Target.info(), Images) + Refusals);
}

template <typename T>
Expected<bool> LoadedImage::writeIfPresent(Stream &On, const char *Name, const T &Value) {
  if (!Elf.defines(Name))
    return false;
  Expected<void *> Address = variable(Name, sizeof Value);
  if (!Address)
    return Address.takeError();
  FERRY_TRY(On.upload(*Address, &Value, sizeof Value));
  return true;
}

Error LoadedImage::setUp(Stream &On, unsigned NumDevices, std::span<const Symbol *const> Seeded) {
  const plugin::DeviceInfo &Info = On.device().info();
  abi::DeviceEnvironment Environment{};
  Environment.NumDevices = NumDevices;
  Environment.DeviceNum = On.device().number();
  Environment.ClockHz = Info.ClockHz;
  Environment.HardwareParallelism = Info.MaxResidentThreads / std::max(Info.WarpSize, 1U);
  FERRY_TRY(writeIfPresent(On, "__omp_rtl_device_environment", Environment).takeError());

  Expected<bool> Extended = writeIfPresent(On, "__ferry_device_extension",
                                           abi::DeviceExtension{abi::ExtensionVersion, 0});
  if (!Extended)
    return Extended.takeError();
  KnowsLaunchState = *Extended;
  for (const Symbol *Variable : Seeded) {
    Expected<void *> Address = variable(Variable->Name, Variable->Bytes);
    if (!Address)
      return Address.takeError();
    FERRY_TRY(On.upload(*Address, Variable->Host, Variable->Bytes));
  }
  // Other streams may launch from the image as soon as it is handed out.
  FERRY_TRY(On.finish());
  FERRY_TRY(runStructors(Structors::Constructors, Target, *Native, Elf));
  ConstructedBy = getpid();
  return {};
}

void LoadedImage::runDestructors() {
  // A forked child leaves its parent's variables alone.
  if (std::exchange(ConstructedBy, 0) == getpid())
    warnOnFailure(runStructors(Structors::Destructors, Target, *Native, Elf));
}

Expected<const Kernel *> LoadedImage::kernel(const std::string &Name) {
  if (auto Known = Kernels.find(Name); Known != Kernels.end())
    return &Known->second;
  Expected<std::unique_ptr<plugin::Kernel>> Found = Native->findKernel(Name);
  if (!Found)
    return Found.takeError();

  Kernel Made{Name, std::move(*Found), {}, KnowsLaunchState};
  if (std::string Symbol = Name + "_kernel_environment"; Elf.defines(Symbol)) {
    ByteSpan Bytes = Elf.contentsOf(Symbol);
    if (Bytes.size() != sizeof Made.Environment)
      return failure("its kernel environment has {} bytes, not {}; build the program with clang 22",
                     Bytes.size(), sizeof Made.Environment);
    std::memcpy(&Made.Environment, Bytes.data(), Bytes.size());
  }
  return &Kernels.emplace(Name, std::move(Made)).first->second;
}

Expected<void *> LoadedImage::variable(const std::string &Name, size_t Bytes) {
  Expected<std::optional<plugin::Global>> Search = Native->findGlobal(Name);
  if (!Search)
    return Search.takeError();
  const std::optional<plugin::Global> &Found = *Search;
  if (!Found)
    return failure("the image lacks the variable '{}'; compile every file that defines device "
                   "variables for the same architectures",
                   Name);
  if (Found->Bytes != Bytes)
    return failure("the variable '{}' has {} bytes on the host and {} on the device; give it the "
                   "same type on both",
                   Name, Bytes, Found->Bytes);
  return Found->Address;
}

} // namespace ferry
