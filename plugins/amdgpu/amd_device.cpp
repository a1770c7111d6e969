#include "plugins/amdgpu/amd_device.h"

#include "plugins/amdgpu/amd_stream.h"
#include "plugins/amdgpu/foreign_queue.h"
#include "plugins/amdgpu/migrating_memory.h"
#include "plugins/amdgpu/target_id.h"

namespace ferry::plugin::amdgpu {
namespace {

// Only a kernel with an unbounded stack gets one. The heap is as large as CUDA's.
constexpr size_t UsualStackBytes = 16 << 10, UsualHeapBytes = 8 << 20;
/// All processes on a GPU share about 24 hardware slots, beyond which queues take turns.
constexpr unsigned UsualQueues = 4;

} // namespace

Expected<std::unique_ptr<Device>> AmdDevice::describe(const Api &Hsa, const Machine &Whole,
                                                      hsa_agent_t Handle) {
  auto Found = std::make_unique<AmdDevice>(Hsa, Whole, Handle);
  FERRY_TRY(Found->Gpu.read());
  return std::move(Found);
}

AmdDevice::~AmdDevice() {
  IsOpen = false;
  if (Gpu.Hsa.isInForkedChild())
    return;
  for (void *Address : {static_cast<void *>(Services.Print), Services.Memory})
    if (Address)
      warnOnFailure(Gpu.free(Address));
}

unsigned AmdDevice::rank(const Image &Code) const {
  return Code.Target == Vendor::Amd ? rankTarget(Code.Arch, Gpu.Targets) : 0;
}

Error AmdDevice::open(const DeviceLimits &Wishes) {
  FERRY_TRY(Gpu.Hsa.refuseForkedChild());
  if (IsOpen)
    return {};
  if (Wishes.StackBytes > MostPrivateBytes)
    return failure("setting a stack of {} bytes: a thread can have at most {}", Wishes.StackBytes,
                   MostPrivateBytes);
  if (Wishes.HeapBytes > Gpu.Info.MemoryBytes)
    return failure("setting a heap of {} bytes: the GPU has {}", Wishes.HeapBytes,
                   Gpu.Info.MemoryBytes);
  Limits = {Wishes.StackBytes ? Wishes.StackBytes : UsualStackBytes,
            Wishes.HeapBytes ? Wishes.HeapBytes : UsualHeapBytes,
            Wishes.Queues ? Wishes.Queues : UsualQueues};
  if (!Log)
    Log = std::make_unique<Faults>(Gpu, static_cast<Faults::Suspects &>(*this));
  Queues = std::make_unique<QueuePool>(Gpu, *Log, Limits.Queues);
  FERRY_TRY(Queues->open());
  IsOpen = true;
  return {};
}

Expected<std::unique_ptr<Module>> AmdDevice::load(const Image &Code) {
  Expected<std::unique_ptr<Module>> Loaded = loadModule(Gpu, Code, Limits.StackBytes);
  if (Loaded)
    FERRY_TRY(provideServices(**Loaded));
  return Loaded;
}

Error AmdDevice::provideServices(Module &Loaded) {
  Expected<std::optional<Global>> Search = Loaded.findGlobal(services::TableName);
  if (!Search)
    return Search.takeError();
  const std::optional<Global> &Table = *Search;
  if (!Table)
    return {};
  AmdStream On(*this);
  FERRY_TRY(makeServices(On));
  // An older image has a shorter table, and what a newer one has in addition stays zero.
  FERRY_TRY(On.copyToDevice(Table->Address, &Services, std::min(Table->Bytes, sizeof Services),
                            HostMemory::Unknown));
  return On.wait(On.tail().Sequence);
}

Error AmdDevice::makeServices(Stream &On) {
  std::scoped_lock Lock(ServicesMutex);
  if (HasServices)
    return {};
  if (!Services.Print) {
    Expected<void *> Ring = Gpu.allocateShared(sizeof(services::PrintRing));
    if (!Ring)
      return Ring.takeError();
    Services.Print = new (*Ring) services::PrintRing{};
    Printer = std::make_unique<PrintReader>(*Services.Print);
  }
  if (!Services.Memory) {
    Services.MemoryBytes = services::ReservedBytes + Limits.HeapBytes;
    Expected<void *> Memory = Gpu.allocateLocal(Services.MemoryBytes);
    if (!Memory)
      return Memory.takeError().context(format("setting a heap of {} bytes", Limits.HeapBytes));
    Services.Memory = *Memory;
  }
  FERRY_TRY(On.fill(Services.Memory, 0, Services.MemoryBytes));
  FERRY_TRY(On.wait(On.tail().Sequence));
  HasServices.store(true, std::memory_order_release);
  return {};
}

Expected<std::unique_ptr<Stream>> AmdDevice::makeStream() {
  FERRY_TRY(Gpu.Hsa.refuseForkedChild());
  return std::make_unique<AmdStream>(*this);
}

Expected<void *> AmdDevice::allocate(MemoryKind Kind, size_t Bytes) {
  if (migrates(Kind))
    return allocateMigrating(Gpu, Bytes);
  return Kind == MemoryKind::Device ? Gpu.allocateLocal(Bytes) : Gpu.allocateShared(Bytes);
}

Error AmdDevice::free(MemoryKind Kind, void *Address) {
  if (!migrates(Kind))
    return Gpu.free(Address);
  freeMigrating(Address);
  return {};
}

Expected<void *> AmdDevice::pin(void *Host, size_t Bytes) {
  FERRY_TRY(Gpu.Hsa.refuseForkedChild());
  void *Address = nullptr;
  // No list of agents means all of them.
  FERRY_TRY(FERRY_HSA(Gpu.Hsa, hsa_amd_memory_lock, Host, Bytes, nullptr, 0, &Address));
  Gpu.Whole.Locked.add(Host, Bytes, Address);
  return Address;
}

Error AmdDevice::unpin(void *Host) {
  FERRY_TRY(Gpu.Hsa.refuseForkedChild());
  Gpu.Whole.Locked.remove(Host);
  return FERRY_HSA(Gpu.Hsa, hsa_amd_memory_unlock, Host);
}

bool AmdDevice::canAccess(const void *Host, size_t Bytes) {
  return Gpu.Info.ReachesPageableMemory ||
         (!Gpu.Hsa.isInForkedChild() && Host && Gpu.addressOfPinned(Host, Bytes) == Host);
}

bool AmdDevice::isDriverMemory(const void *Address) {
  return allocationAround(Address).has_value();
}

std::optional<Global> AmdDevice::allocationAround(const void *Address) {
  return Gpu.Hsa.isInForkedChild() ? std::nullopt : Gpu.allocationAround(Address);
}

bool AmdDevice::takesFastAtomics(const void *Address) {
  return !Gpu.Hsa.isInForkedChild() && Gpu.ownsCoarse(Address);
}

ForeignHandles AmdDevice::foreignHandles() {
  return {const_cast<hsa_agent_t *>(&Gpu.Handle), std::nullopt};
}

Expected<std::unique_ptr<ForeignStream>> AmdDevice::makeForeignStream() {
  return makeForeignQueue(Gpu, *Log);
}

Error AmdDevice::enableCopyTiming() {
  FERRY_TRY(Gpu.Hsa.refuseForkedChild());
  if (!TimesCopies)
    FERRY_TRY(FERRY_HSA(Gpu.Hsa, hsa_amd_profiling_async_copy_enable, true));
  TimesCopies = true;
  return {};
}

void AmdDevice::addStream(AmdStream &Added) {
  std::scoped_lock Lock(StreamsMutex);
  Streams.push_back(&Added);
}

void AmdDevice::removeStream(AmdStream &Removed) {
  std::scoped_lock Lock(StreamsMutex);
  std::erase(Streams, &Removed);
}

bool AmdDevice::anyKernelInFlight() const { return IsOpen && Queues->anyInUse(); }

std::vector<std::string> AmdDevice::kernelsInFlight(const hsa_queue_t *Queue) {
  std::vector<std::string> Names;
  std::scoped_lock Lock(StreamsMutex);
  for (AmdStream *Each : Streams)
    Each->listKernels(Queue, Names);
  return Names;
}

} // namespace ferry::plugin::amdgpu
