#include "runtime/launch/library.h"

#include "runtime/launch/device.h"
#include "support/errors.h"

#include <algorithm>

namespace ferry {

Error Library::ensureLoaded(OnDevice &Slot, std::unique_lock<std::mutex> &Lock, Stream &On) {
  Slot.Settled.wait(Lock, [&] { return !Slot.IsLoading; });
  if (Slot.Image)
    return {};
  if (!Refusal.empty())
    return failure("{}", Refusal);
  Slot.IsLoading = true;
  Lock.unlock();
  // A shared object can be closed while a deferred region of its own still runs.
  Expected<std::unique_ptr<LoadedImage>> Loaded = LoadedImage::load(
      Images, /*ImagesMayGo=*/!File.IsExecutable, On, NumDevices, {Variables, VirtualTables});
  Lock.lock();
  Slot.IsLoading = false;
  Slot.Settled.notify_all();
  if (Loaded)
    Slot.Image = std::move(*Loaded);
  return Loaded.takeError();
}

Expected<KernelRef> Library::kernel(Stream &On, const Symbol &Wanted) {
  OnDevice &Slot = Slots[On.device().number()];
  std::unique_lock Loading(Slot.Mutex);
  FERRY_TRY(ensureLoaded(Slot, Loading, On));
  Expected<const Kernel *> Found = On.reclaiming([&] { return Slot.Image->kernel(Wanted.Name); });
  Loading.unlock();
  if (!Found)
    return Found.takeError();

  // The padding keeps one stream's count off the cache line of another's.
  struct alignas(64) Hold {
    std::shared_ptr<Library> Owner;
  };
  KernelRef Ref(std::make_shared<Hold>(shared_from_this()), *Found);
  std::scoped_lock Lock(RefsMutex);
  if (!Retired)
    RefsByDevice.emplace(On.device().number(), Ref);
  return Ref;
}

Expected<void *> Library::deviceAddress(Stream &On, const Symbol &Variable) {
  OnDevice &Slot = Slots[On.device().number()];
  std::unique_lock Lock(Slot.Mutex);
  FERRY_TRY(ensureLoaded(Slot, Lock, On));
  Expected<void *> Address = Slot.Image->variable(Variable.Name, Variable.Bytes);
  if (!Address || !Variable.IsIndirectFunction)
    return Address;
  void *Function = nullptr;
  FERRY_TRY(On.copyToHost(static_cast<void *>(&Function), *Address, sizeof Function));
  FERRY_TRY(On.finish());
  return Function;
}

void Library::retire() {
  std::scoped_lock Lock(RefsMutex);
  Retired = true;
  RefsByDevice.clear();
}

void Library::runDestructors() {
  // A slot that is locked is in use, or was when its thread was lost to a fork.
  for (OnDevice &Slot : Slots)
    if (std::unique_lock Lock(Slot.Mutex, std::try_to_lock); Lock && Slot.Image)
      Slot.Image->runDestructors();
}

bool Library::isRunningOn(int Device) {
  std::scoped_lock Lock(RefsMutex);
  auto [First, End] = RefsByDevice.equal_range(Device);
  return std::any_of(First, End, [](const auto &Entry) { return Entry.second.use_count() > 1; });
}

void Library::unload(int Device) {
  {
    std::scoped_lock Lock(RefsMutex);
    RefsByDevice.erase(Device);
  }
  std::scoped_lock Lock(Slots[Device].Mutex);
  Slots[Device].Image.reset();
}

} // namespace ferry
