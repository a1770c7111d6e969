#include "runtime/launch/loaded_image.h"

#include "runtime/image/images.h"
#include "runtime/image/kernel_convention.h"
#include "runtime/image/needs.h"
#include "runtime/image/portable_ir.h"
#include "runtime/jit/client.h"
#include "runtime/launch/device.h"
#include "runtime/launch/structors.h"
#include "runtime/tooling/observer.h"
#include "support/errors.h"

#include <unistd.h>

namespace ferry {
namespace {

using Loading = Expected<std::unique_ptr<LoadedImage>>;

Loading loadCode(Stream &On, const plugin::Image &Code,
                 std::shared_ptr<const Blob> Compiled = nullptr) {
  std::optional<ElfFile> Elf = ElfFile::open(Code.Bytes);
  if (!Elf)
    return Error(ErrorKind::WrongImage, "it is not an ELF file");
  FERRY_TRY(checkNeeds(*Elf));
  // Short of memory, a plugin settles for a smaller stack instead of failing.
  if (Code.HasUnboundedStack)
    On.device().releaseIdleMemory();
  plugin::Device &Target = On.device().native();
  Expected<std::unique_ptr<plugin::Module>> Module =
      On.reclaiming([&] { return Target.load(Code); });
  if (!Module)
    return Module.takeError();
  return std::make_unique<LoadedImage>(Target, std::move(Compiled), std::move(*Module), *Elf);
}

Loading loadIr(Stream &On, const plugin::Image &Source) {
  Device &Target = On.device();
  const auto Start = std::chrono::steady_clock::now();
  Expected<cache::Product> Code = jit::compileFor(Target.native(), Source, Target.settings().Jit);
  if (!Code)
    return Code.takeError();
  if (Observers)
    Observers.tell(&Observer::onCompiledCode, Target.number(),
                   CompileEvent{Source.Arch, Target.info().TargetId, Code->From,
                                std::chrono::steady_clock::now() - Start});
  return loadCode(On, identifyImage(*Code->Bytes), Code->Bytes);
}

Loading loadCopy(Stream &On, const plugin::Image &Code) {
  auto Copy = std::make_shared<const Blob>(Code.Bytes.begin(), Code.Bytes.end());
  plugin::Image Same = Code;
  Same.Bytes = *Copy;
  return loadCode(On, Same, std::move(Copy));
}

Loading loadBest(Stream &On, std::span<const plugin::Image> Images, bool ImagesMayGo) {
  Device &Target = On.device();
  std::string Refusals;
  for (const plugin::Image *Code : imagesFor(Target.native(), Images)) {
    Loading Loaded = ImagesMayGo ? loadCopy(On, *Code) : loadCode(On, *Code);
    if (!Loaded.error().is(ErrorKind::WrongImage))
      return Loaded ? std::move(Loaded)
                    : Loaded.takeError().context(format("loading the {} image", Code->Arch));
    Refusals += format(" (its {} image was refused: {})", Code->Arch, Loaded.error().message());
  }
  const bool JitIsOn = Target.settings().Jit.IsOn;
  for (const plugin::Image *Source :
       irFor(Target.info(), Images.first(JitIsOn ? Images.size() : 0))) {
    Loading Loaded = loadIr(On, *Source);
    if (!Loaded.error().is(ErrorKind::WrongImage))
      return Loaded ? std::move(Loaded)
                    : Loaded.takeError().context(
                          format("compiling {} IR for {}", Source->Arch, Target.info().Arch));
    Refusals += format(" (its {} IR does not compile for that: {})", Source->Arch,
                       Loaded.error().message());
  }
  return Error(ErrorKind::WrongImage, explainMismatch(Target.info(), Images, JitIsOn) + Refusals);
}

} // namespace

Loading LoadedImage::load(std::span<const plugin::Image> Images, bool ImagesMayGo, Stream &On,
                          unsigned NumDevices, SharedSymbols Shared) {
  Loading Loaded = loadBest(On, Images, ImagesMayGo);
  Error Failure = Loaded ? (*Loaded)->setUp(On, NumDevices, Shared) : Error();
  if (!Failure)
    return Loaded;
  // The image may not go under a copy to its variables.
  if (On.finish())
    std::ignore = Loaded->release();
  return Failure;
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

Expected<void *> LoadedImage::reserve(Stream &On, size_t Bytes) {
  Expected<void *> Memory =
      On.reclaiming([&] { return Target.allocate(plugin::MemoryKind::Device, Bytes); });
  if (Memory)
    Reserved.push_back(*Memory);
  return Memory;
}

Expected<void *> LoadedImage::keep(Stream &On, ByteSpan Contents) {
  if (Contents.empty())
    return nullptr;
  Expected<void *> Memory = reserve(On, Contents.size());
  if (Memory)
    FERRY_TRY(On.upload(*Memory, Contents.data(), Contents.size()));
  return Memory;
}

Error LoadedImage::serveLlvmRuntime(Stream &On, SharedSymbols Shared,
                                    abi::DeviceEnvironment &Environment) {
  Expected<std::vector<abi::Twin>> Twins = findTwins(On, *Native, Shared);
  if (!Twins)
    return Twins.takeError();
  const std::vector<AddressPair> Pairs = asAddressPairs(*Twins);
  Expected<void *> Table = keep(On, std::as_bytes(std::span(Pairs)));
  if (!Table)
    return Table.takeError();
  Environment.IndirectTable = reinterpret_cast<uintptr_t>(*Table);
  Environment.IndirectTableSize = Pairs.size();

  if (!usesHostsHeap(Elf))
    return {};
  HostsHeap Heap;
  Heap.Bytes = On.device().settings().HeapBytes ? On.device().settings().HeapBytes : Heap.Bytes;
  Expected<void *> Memory = reserve(On, Heap.Bytes);
  if (!Memory)
    return Memory.takeError().context(format("setting a heap of {} bytes", Heap.Bytes));
  Heap.Memory = *Memory;
  return writeIfPresent(On, HostsHeap::Name, Heap).takeError();
}

Error LoadedImage::setUp(Stream &On, unsigned NumDevices, SharedSymbols Shared) {
  const plugin::DeviceInfo &Info = On.device().info();
  abi::DeviceEnvironment Environment{};
  Environment.NumDevices = NumDevices;
  Environment.DeviceNum = On.device().number();
  Environment.ClockHz = Info.ClockHz;
  Environment.HardwareParallelism = Info.MaxResidentThreads / std::max(Info.WarpSize, 1U);
  Expected<bool> Extended = writeIfPresent(On, "__ferry_device_extension",
                                           abi::DeviceExtension{abi::ExtensionVersion, 0});
  if (!Extended)
    return Extended.takeError();
  KnowsLaunchState = *Extended;
  if (!KnowsLaunchState && Info.WarpSize)
    FERRY_TRY(serveLlvmRuntime(On, Shared, Environment));
  FERRY_TRY(writeIfPresent(On, "__omp_rtl_device_environment", Environment).takeError());
  for (const Symbol &Variable : Shared.Variables) {
    if (!Variable.StartsAsOnHost)
      continue;
    Expected<void *> Address = variable(Variable.Name, Variable.Bytes);
    if (!Address)
      return Address.takeError();
    FERRY_TRY(On.upload(*Address, Variable.Host, Variable.Bytes));
  }
  if (Elf.defines(abi::TwinTableName)) {
    Expected<std::vector<abi::Twin>> Twins = findTwins(On, *Native, Shared);
    if (!Twins)
      return Twins.takeError();
    Expected<void *> List = keep(On, std::as_bytes(std::span(*Twins)));
    if (!List)
      return List.takeError();
    FERRY_TRY(writeIfPresent(On, abi::TwinTableName,
                             abi::TwinTable{static_cast<abi::Twin *>(*List), Twins->size()})
                  .takeError());
  }
  if (Observers)
    Observers.tell(&Observer::onImage, Told.emplace(ImageEvent{On.device().number(), Info,
                                                               Elf.bytes(), nextEventId(), true}));
  // Other streams may launch from the image as soon as it is handed out.
  FERRY_TRY(On.finish());
  FERRY_TRY(
      On.reclaiming([&] { return runStructors(Structors::Constructors, Target, *Native, Elf); }));
  ConstructedBy = getpid();
  return {};
}

LoadedImage::~LoadedImage() {
  runDestructors();
  if (Told) {
    Told->IsLoaded = false;
    Observers.tell(&Observer::onImage, *Told);
  }
  for (void *Memory : Reserved)
    warnOnFailure(Target.free(plugin::MemoryKind::Device, Memory));
}

void LoadedImage::runDestructors() {
  // A forked child leaves its parent's variables alone.
  if (std::exchange(ConstructedBy, 0) == getpid())
    warnOnFailure(runStructors(Structors::Destructors, Target, *Native, Elf));
}

LoadedImage::LoadedImage(plugin::Device &Target, std::shared_ptr<const Blob> Compiled,
                         std::unique_ptr<plugin::Module> Native, ElfFile Elf)
    : Target(Target), Compiled(std::move(Compiled)), Native(std::move(Native)), Elf(Elf) {
  Elf.forEachSymbol([&](std::string_view Name, const Elf64_Sym &Symbol) {
    if (ELF64_ST_TYPE(Symbol.st_info) != STT_FUNC &&
        Name.find("_kernel_") != std::string_view::npos)
      KernelNotes.emplace(Name, Elf.contentsOf(Symbol));
  });
}

ByteSpan LoadedImage::noteOn(const std::string &Kernel, const char *Suffix) const {
  const auto Found = KernelNotes.find(Kernel + Suffix);
  return Found == KernelNotes.end() ? ByteSpan() : Found->second;
}

Expected<const Kernel *> LoadedImage::kernel(const std::string &Name) {
  if (auto Known = Kernels.find(Name); Known != Kernels.end())
    return &Known->second;
  Expected<std::unique_ptr<plugin::Kernel>> Found = Native->findKernel(Name);
  if (!Found)
    return Found.takeError();

  Kernel Made{Name, std::move(*Found), {}, {}, KnowsLaunchState};
  if (const ByteSpan Bytes = noteOn(Name, KernelEnvironmentSuffix); !Bytes.empty()) {
    Expected<abi::KernelEnvironment> Read = readKernelEnvironment(Bytes);
    if (!Read)
      return Read.takeError();
    Made.Environment = *Read;
  }
  Made.Lowered =
      readAt<abi::LoweredKernel>(noteOn(Name, abi::LoweredKernelSuffix)).value_or(Made.Lowered);
  Made.AtomicParameters = readAt<uint64_t>(noteOn(Name, abi::AtomicParametersSuffix)).value_or(0);
  if (const ByteSpan List = noteOn(Name, abi::CarriedParametersSuffix); !List.empty()) {
    Found = Native->findKernel(Name + abi::CarrierSuffix);
    if (!Found)
      return Found.takeError();
    Made.Carrier = std::make_unique<Kernel>(Name, std::move(*Found), Made.Environment, Made.Lowered,
                                            KnowsLaunchState, Made.AtomicParameters);
    Made.Carried.resize(List.size() / sizeof(abi::CarriedParameter));
    std::memcpy(Made.Carried.data(), List.data(), std::span(Made.Carried).size_bytes());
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
