#include "runtime/process/interop_object.h"

#include "support/errors.h"

namespace ferry {
namespace {

enum Property {
  RuntimeId = -1,
  RuntimeName = -2,
  VendorId = -3,
  VendorName = -4,
  DeviceNumber = -5,
  Platform = -6,
  DeviceHandle = -7,
  ContextHandle = -8,
  TargetSync = -9,
};

/// The numbers and types are those of OpenMP's Additional Definitions.
struct ForeignRuntime {
  intptr_t Id;
  const char *Name;
  intptr_t VendorId;
  const char *VendorName;
  const char *DeviceType, *ContextType, *StreamType;
};
constexpr ForeignRuntime Cuda{1, "cuda", 11, "nvidia", "int", "CUcontext", "cudaStream_t"},
    Hsa{7, "hsa", 1, "amd", "hsa_agent_t *", nullptr, "hsa_queue_t *"};

const ForeignRuntime &runtimeOf(const Device &Gpu) {
  return Gpu.info().Maker == plugin::Vendor::Nvidia ? Cuda : Hsa;
}

struct ImplicitObjects {
  std::mutex Mutex;
  std::vector<std::pair<int32_t, Interop *>> ByThread;
};
std::atomic<bool> AnyImplicit{false};

ImplicitObjects &implicitObjects() {
  static auto *Only = new ImplicitObjects;
  return *Only;
}

Interop::Value valueOf(std::optional<void *> Handle) {
  return Handle ? Interop::Value(*Handle) : Interop::Value();
}

} // namespace

Expected<std::unique_ptr<Interop>> Interop::make(Device &Target) {
  if (Target.info().Maker == plugin::Vendor::Host)
    return nullptr;
  // A stream means that the device is open.
  FERRY_TRY(Target.threadStream().takeError());
  return std::make_unique<Interop>(Target);
}

Interop::~Interop() {
  std::scoped_lock Lock(implicitObjects().Mutex);
  std::erase_if(implicitObjects().ByThread, [&](auto Entry) { return Entry.second == this; });
}

void Interop::markImplicit(int32_t Thread) {
  std::scoped_lock Lock(implicitObjects().Mutex);
  implicitObjects().ByThread.emplace_back(Thread, this);
  AnyImplicit = true;
}

std::vector<Interop *> Interop::implicitOf(int32_t Thread) {
  std::vector<Interop *> Found;
  if (!AnyImplicit.load(std::memory_order_relaxed))
    return Found;
  std::scoped_lock Lock(implicitObjects().Mutex);
  for (auto [Owner, Object] : implicitObjects().ByThread)
    if (Owner == Thread)
      Found.push_back(Object);
  return Found;
}

Expected<Interop::Value> Interop::value(int Property) {
  const ForeignRuntime &Foreign = runtimeOf(Target);
  plugin::ForeignHandles Handles = Target.native().foreignHandles();
  switch (Property) {
  case RuntimeId:
    return Foreign.Id;
  case RuntimeName:
    return Foreign.Name;
  case VendorId:
    return Foreign.VendorId;
  case VendorName:
    return Foreign.VendorName;
  case DeviceNumber:
    return intptr_t{Target.number()};
  case DeviceHandle:
    if (&Foreign == &Cuda)
      return reinterpret_cast<intptr_t>(Handles.Device.value_or(nullptr));
    return valueOf(Handles.Device);
  case ContextHandle:
    return valueOf(Handles.Context);
  case TargetSync:
    if (Expected<plugin::ForeignStream *> Queue = stream())
      return (*Queue)->handle();
    else
      return Queue.takeError();
  default:
    return Value();
  }
}

Expected<plugin::ForeignStream *> Interop::stream() {
  std::scoped_lock Lock(Mutex);
  if (!Stream) {
    Expected<std::unique_ptr<plugin::ForeignStream>> Made = Target.native().makeForeignStream();
    if (!Made)
      return Made.takeError();
    Stream = std::move(*Made);
  }
  return Stream.get();
}

const char *Interop::name(int Property) {
  static constexpr std::array Names{"fr_id",       "fr_name",        "vendor",
                                    "vendor_name", "device_num",     "platform",
                                    "device",      "device_context", "targetsync"};
  return Names[-1 - Property];
}

const char *Interop::type(int Property) const {
  const ForeignRuntime &Foreign = runtimeOf(Target);
  const std::array<const char *, -FirstProperty> Types{"omp_interop_fr_t",
                                                       "const char *",
                                                       "int",
                                                       "const char *",
                                                       "int",
                                                       nullptr,
                                                       Foreign.DeviceType,
                                                       Foreign.ContextType,
                                                       Foreign.StreamType};
  return Types[-1 - Property];
}

Error Interop::finish() {
  std::unique_lock Lock(Mutex);
  if (Stream)
    if (Error Failure = Stream->finish())
      return std::move(Failure).context(format("interop on {}", Target.describe()));
  auto Due = std::exchange(Callbacks, {});
  Lock.unlock();
  for (auto [Call, Data] : Due)
    Call(this, Data);
  return {};
}

bool Interop::hasCallbacks() {
  std::scoped_lock Lock(Mutex);
  return !Callbacks.empty();
}

void Interop::onCompletion(Callback Call, void *Data) {
  std::scoped_lock Lock(Mutex);
  Callbacks.emplace_back(Call, Data);
}

} // namespace ferry
