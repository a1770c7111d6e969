#include "runtime/process/runtime.h"

#include "runtime/image/images.h"
#include "runtime/tooling/log.h"
#include "runtime/tooling/observer.h"
#include "runtime/tooling/ompt.h"
#include "runtime/tooling/tools.h"
#include "support/errors.h"

namespace ferry {
namespace {

/// Found at once, since the loader's path may be relative to a folder that the program leaves.
const std::string &OwnFile = *new std::string(fileOfCode(reinterpret_cast<void *>(&fatalAt)));

std::vector<plugin::Image> imagesOf(std::span<const std::shared_ptr<Library>> Libraries) {
  std::vector<plugin::Image> Images;
  for (const std::shared_ptr<Library> &Each : Libraries)
    Images.insert(Images.end(), Each->Images.begin(), Each->Images.end());
  return Images;
}

} // namespace

void fatalAt(SourcePlace Place, Error Failure) {
  if (std::string Where = Place.text(); !Where.empty())
    Failure = std::move(Failure).context(Where);
  fatal(Failure);
}

void Runtime::add(const void *Key, const std::shared_ptr<Library> &Added) {
  std::scoped_lock Lock(LibrariesMutex);
  Libraries.emplace_back(Key, Added);
  for (const auto *Kind : {&Added->Kernels, &Added->Helpers})
    for (const Symbol &Code : *Kind)
      Regions.emplace(Code.Host, Region{Added, &Code});
  for (int Number = 0; Number < Count; ++Number)
    Devices[Number]->addVariables(Added);
  ++Registered;
}

void Runtime::remove(const void *Key) {
  // Declared first, so that its images are unloaded after the lock is released.
  std::shared_ptr<Library> Removed;
  const std::scoped_lock Closing(ClosingMutex);
  std::scoped_lock Lock(LibrariesMutex);
  auto Found = std::ranges::find(Libraries, Key, &decltype(Libraries)::value_type::first);
  if (Found == Libraries.end())
    return;
  Removed = std::move(Found->second);
  Libraries.erase(Found);
  AnyRemoved = true;
  std::erase_if(Regions, [&](const auto &Entry) { return Entry.second.Owner == Removed; });
  for (int Number = 0; Number < Count; ++Number)
    Devices[Number]->removeVariables(*Removed);
  Removed->retire();
}

std::shared_ptr<Library> Runtime::library(const void *Key) {
  std::scoped_lock Lock(LibrariesMutex);
  auto Found = std::ranges::find(Libraries, Key, &decltype(Libraries)::value_type::first);
  return Found == Libraries.end() ? nullptr : Found->second;
}

std::vector<std::shared_ptr<Library>> Runtime::libraries() {
  std::scoped_lock Lock(LibrariesMutex);
  std::vector<std::shared_ptr<Library>> All;
  All.reserve(Libraries.size());
  for (const auto &[Key, Each] : Libraries)
    All.push_back(Each);
  return All;
}

void Runtime::discover() {
  const uint64_t Seen = Registered;
  if (__kmpc_get_target_offload() == OffloadPolicy::Disabled) {
    Discovered = Seen;
    return;
  }
  std::call_once(SettingsRead, [&] {
    Expected<Settings> Read = Settings::fromEnvironment();
    if (!Read)
      fatal(Read.error());
    Chosen = *Read;
    Chosen.Jit.useInstallation(OwnFile.substr(0, OwnFile.rfind('/')));
  });
  Expected<std::vector<StartTool>> Tools = loadTools(Chosen);
  if (!Tools)
    fatal(Tools.error());
  const std::vector<std::shared_ptr<Library>> Known = libraries();
  Plugins Started = Finder.startDrivers(imagesOf(Known));

  std::scoped_lock Lock(DiscoveryMutex);
  if (Discovered >= Seen)
    return;
  if (!Discovered) {
    startLog(Chosen);
    if (Error Failure = startTools(Chosen, *Tools))
      fatal(Failure);
  }
  const std::scoped_lock KeepingImages(ClosingMutex);
  std::vector<std::shared_ptr<Library>> Open = libraries();
  std::erase_if(Open, [&](const auto &Each) { return !std::ranges::count(Known, Each); });
  std::vector<std::unique_ptr<plugin::Device>> Found = Finder.findNew(imagesOf(Open), Started);
  if (!Found.empty())
    std::atexit(noteExitingThread); // It runs before any handler that the driver has set up.
  std::scoped_lock Adding(LibrariesMutex);
  int Number = Count;
  if (Number + Found.size() > MaxDevices)
    fatal(failure("there are {} devices, and Ferry takes {}; hide some with CUDA_VISIBLE_DEVICES "
                  "or ROCR_VISIBLE_DEVICES",
                  Number + Found.size(), MaxDevices));
  for (std::unique_ptr<plugin::Device> &Native : Found) {
    if (Observers)
      Observers.tell(&Observer::onDevice, Number, Native->info());
    Devices[Number] = std::make_unique<DataEnvironment>(Number, std::move(Native), Chosen);
    for (const auto &[Key, Each] : Libraries)
      Devices[Number]->addVariables(Each);
    ++Number;
  }
  Count = Number;
  Discovered = Seen;
}

Error Runtime::noSuchDevice(int64_t Number, int Devices) {
  return failure("there is no device {}; the program has {}, numbered from 0, and {} is the host",
                 Number, Devices, Devices);
}

void Runtime::reportNoDevice(SourcePlace Place) {
  OffloadPolicy Policy = __kmpc_get_target_offload();
  if (Policy == OffloadPolicy::Disabled ||
      (Policy == OffloadPolicy::Default && WarnedOfFallback.exchange(true)))
    return;
  std::scoped_lock Lock(DiscoveryMutex);
  std::string Why = Finder.explainAbsence(imagesOf(libraries()));
  if (Policy == OffloadPolicy::Mandatory)
    fatalAt(Place, failure("OMP_TARGET_OFFLOAD is mandatory, but there is no device: {}", Why));
  warn(format("target regions run on the host, since there is no device: {}", Why));
}

DataEnvironment *Runtime::deviceForConstruct(int64_t Number, SourcePlace Place) {
  int Available = deviceCount();
  if (Available == 0) [[unlikely]] {
    reportNoDevice(Place);
    return nullptr;
  }
  ompt::connect(Count);
  if (Number == MinusOneDevice)
    Number = omp_get_default_device();
  if (Number >= 0 && Number < Available) [[likely]]
    return Devices[Number].get();
  if (Number == Available || Number == MinusOneDevice)
    return nullptr;
  fatalAt(Place, noSuchDevice(Number, Available));
}

Expected<DataEnvironment *> Runtime::deviceForRoutine(int Number) {
  int Available = deviceCount();
  if (Number == Available || Number == MinusOneDevice)
    return nullptr;
  ompt::connect(Count);
  if (Number >= 0 && Number < Available)
    return Devices[Number].get();
  if (__kmpc_get_target_offload() == OffloadPolicy::Mandatory)
    fatal(noSuchDevice(Number, Available));
  return noSuchDevice(Number, Available);
}

void Runtime::loadLibraryOf(const void *HostCode, Stream &On) {
  if (On.Kernels.find(HostCode)) [[likely]]
    return;
  for (const std::shared_ptr<Library> &Each : libraries())
    if (!Each->Kernels.empty() && !Each->File.segmentWith(HostCode).empty())
      if (Expected<KernelRef> Any = Each->kernel(On, Each->Kernels.front()))
        On.Kernels.remember(HostCode, *Any);
}

Expected<KernelRef> Runtime::findKernel(Stream &On, const void *RegionId) {
  Region Found;
  {
    std::scoped_lock Lock(LibrariesMutex);
    auto Entry = Regions.lower_bound(RegionId);
    if (Entry == Regions.end() || Entry->first != RegionId)
      return Error(AnyRemoved ? ErrorKind::ShutDown : ErrorKind::Failed,
                   "no device code is registered for the region; its library has been closed, or "
                   "was linked without offloading: link it with ferry-cc");
    Found = Entry->second;
  }
  Expected<KernelRef> Code = Found.Owner->kernel(On, *Found.Code);
  if (!Code)
    return Code.takeError().context(describeKernel(Found.Code->Name));
  On.Kernels.remember(RegionId, *Code);
  return Code;
}

} // namespace ferry
