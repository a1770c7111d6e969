#include "plugins/cuda/cuda_device.h"

#include "plugins/cuda/cuda_assembler.h"
#include "plugins/cuda/cuda_module.h"
#include "plugins/cuda/cuda_stream.h"
#include "plugins/gpu_role.h"
#include "support/files.h"

#include <charconv>

namespace ferry::plugin::cuda {
namespace {

/// The driver reserves this for every thread that the GPU can hold, so it is asked for only once
/// an image needs it.
constexpr size_t RecursionStackBytes = 16 << 10;

std::string uuidText(const CUuuid &Id) {
  std::string Text = "GPU";
  for (size_t Index = 0; Index < sizeof Id.bytes; ++Index) {
    bool StartsGroup = Index == 0 || Index == 4 || Index == 6 || Index == 8 || Index == 10;
    Text += format("{}{:02x}", StartsGroup ? "-" : "", static_cast<uint8_t>(Id.bytes[Index]));
  }
  return Text;
}

/// The file's name has the full version, as in libcuda.so.580.65.06.
std::string driverBuild(const Api &Cuda) {
  const std::string Path = fileOfCode(reinterpret_cast<void *>(Cuda.cuInit));
  return format("{}:{}", Path.substr(Path.rfind('/') + 1), buildIdOf(Path));
}

} // namespace

Expected<std::unique_ptr<Device>> CudaDevice::describe(const Api &Cuda, int Ordinal) {
  auto Gpu = std::make_unique<CudaDevice>(Cuda);
  FERRY_TRY(Gpu->readProperties(Ordinal));
  return std::move(Gpu);
}

CudaDevice::~CudaDevice() {
  if (Primary.Raw)
    warnOnFailure(FERRY_CUDA(Primary.Cuda, cuDevicePrimaryCtxRelease, Handle));
}

Error CudaDevice::readProperties(int Ordinal) {
  const Api &Cuda = Primary.Cuda;
  FERRY_TRY(FERRY_CUDA(Cuda, cuDeviceGet, &Handle, Ordinal));

  int Units = 0, WarpSize = 0, MaxBlocks = 0, ThreadsPerUnit = 0, Pageable = 0;
  int SharesPageTables = 0, Integrated = 0, HasWatchdog = 0, Domain = 0, Bus = 0, Slot = 0,
      Version = 0;
  for (auto [Value, Attribute] :
       {std::pair{&Major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
        std::pair{&Minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
        std::pair{&Units, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
        std::pair{&Pageable, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS},
        std::pair{&SharesPageTables,
                  CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES},
        std::pair{&Integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED},
        std::pair{&HasWatchdog, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT},
        std::pair{&Domain, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID},
        std::pair{&Bus, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID},
        std::pair{&Slot, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID},
        std::pair{&WarpSize, CU_DEVICE_ATTRIBUTE_WARP_SIZE},
        std::pair{&MaxBlocks, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X},
        std::pair{&ThreadsPerUnit, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR}})
    FERRY_TRY(FERRY_CUDA(Cuda, cuDeviceGetAttribute, Value, Attribute, Handle));

  std::array<char, 256> Name{};
  CUuuid Id{};
  size_t Memory = 0;
  FERRY_TRY(FERRY_CUDA(Cuda, cuDeviceGetName, Name.data(), Name.size() - 1, Handle));
  FERRY_TRY(FERRY_CUDA(Cuda, cuDeviceGetUuid_v2, &Id, Handle));
  FERRY_TRY(FERRY_CUDA(Cuda, cuDeviceTotalMem, &Memory, Handle));
  FERRY_TRY(FERRY_CUDA(Cuda, cuDriverGetVersion, &Version));

  Info.Name = Name.data();
  Info.Arch = Info.TargetId = format("sm_{}{}", Major, Minor);
  Info.DriverVersion = Version;
  Info.DriverBuild = driverBuild(Cuda);
  // The driver limits a kernel's time on a GPU that a display server has.
  if (Integrated)
    Info.Use = Role::Integrated;
  else if (HasWatchdog || drivesDisplay(pciAddress(Domain, Bus << 8 | Slot << 3)))
    Info.Use = Role::Display;
  Info.Uid = uuidText(Id);
  Info.Maker = Vendor::Nvidia;
  Info.MemoryBytes = Memory;
  Info.ComputeUnits = Units;
  Info.WarpSize = WarpSize;
  Info.MaxBlocks = MaxBlocks;
  Info.MaxResidentThreads = Units * ThreadsPerUnit;
  Info.ClockHz = 1'000'000'000; // %globaltimer counts nanoseconds.
  Info.PrefersPinnedCopies = true;
  Info.ReachesPageableMemory = Pageable;
  Info.SharesPageTables = SharesPageTables;
  // A Grace Hopper has memory of its own, with eight times the bandwidth of the host's.
  Info.HasHostsMemory = SharesPageTables && Integrated;
  return {};
}

unsigned CudaDevice::rank(const Image &Code) const {
  std::string_view Arch = Code.Arch;
  if (Code.Target != Vendor::Nvidia || !Arch.starts_with("sm_"))
    return 0;
  int Number = 0;
  bool OnlyThatChip = Arch.ends_with('a');
  std::from_chars(Arch.begin() + 3, Arch.end(), Number);
  // A cubin runs on its own major version, from its minor version up.
  int ImageMinor = Number % 10;
  if (Number / 10 != Major || ImageMinor > Minor || (OnlyThatChip && ImageMinor != Minor))
    return 0;
  return 1 + 2 * ImageMinor + OnlyThatChip;
}

Error CudaDevice::open(const DeviceLimits &Limits) {
  if (!Primary.Raw)
    FERRY_TRY(FERRY_CUDA(Primary.Cuda, cuDevicePrimaryCtxRetain, &Primary.Raw, Handle));
  if (Limits.StackBytes) {
    if (Error Failure =
            FERRY_CUDA_IN(Primary, cuCtxSetLimit, CU_LIMIT_STACK_SIZE, Limits.StackBytes))
      return std::move(Failure).context(format("setting a stack of {} bytes", Limits.StackBytes));
    StackIsSettled = true;
  }
  if (Limits.HeapBytes)
    if (Error Failure =
            FERRY_CUDA_IN(Primary, cuCtxSetLimit, CU_LIMIT_MALLOC_HEAP_SIZE, Limits.HeapBytes))
      return std::move(Failure).context(format("setting a heap of {} bytes", Limits.HeapBytes));
  return {};
}

Error CudaDevice::makeRoomForRecursion() {
  std::scoped_lock Lock(StackMutex);
  if (StackIsSettled)
    return {};
  // Other code in the process shares the limit, so it is only ever raised.
  size_t Current = 0;
  FERRY_TRY(FERRY_CUDA_IN(Primary, cuCtxGetLimit, &Current, CU_LIMIT_STACK_SIZE));
  size_t Bytes = RecursionStackBytes;
  for (; Bytes > Current; Bytes /= 2) {
    Error Failure = FERRY_CUDA_IN(Primary, cuCtxSetLimit, CU_LIMIT_STACK_SIZE, Bytes);
    if (!Failure)
      break;
    if (!Failure.is(ErrorKind::OutOfMemory))
      return Failure;
  }
  if (Bytes < RecursionStackBytes)
    warn(format("{} has memory for a stack of only {} bytes a thread, which deep recursion may "
                "overflow; set LIBOMPTARGET_STACK_SIZE to what the kernels need",
                Info.Name, std::max(Bytes, Current)));
  StackIsSettled = true;
  return {};
}

Expected<std::unique_ptr<Module>> CudaDevice::load(const Image &Code) {
  if (Code.HasUnboundedStack)
    FERRY_TRY(makeRoomForRecursion());
  return loadModule(Primary, Info, Code);
}

Expected<std::unique_ptr<Stream>> CudaDevice::makeStream() {
  return cuda::makeStream(Primary, /*StagesLargeCopies=*/!Info.SharesPageTables);
}

Expected<std::vector<std::byte>> CudaDevice::assemble(const std::string &Ptx) {
  return cuda::assemble(Primary, Ptx);
}

Expected<void *> CudaDevice::allocate(MemoryKind Kind, size_t Bytes) {
  if (Kind == MemoryKind::Pinned) {
    void *Address = nullptr;
    FERRY_TRY(FERRY_CUDA_IN(Primary, cuMemHostAlloc, &Address, Bytes, CU_MEMHOSTALLOC_PORTABLE));
    return Address;
  }
  CUdeviceptr Address = 0;
  if (Kind == MemoryKind::Managed)
    FERRY_TRY(FERRY_CUDA_IN(Primary, cuMemAllocManaged, &Address, Bytes, CU_MEM_ATTACH_GLOBAL));
  else
    FERRY_TRY(FERRY_CUDA_IN(Primary, cuMemAlloc, &Address, Bytes));
  return reinterpret_cast<void *>(Address);
}

Error CudaDevice::free(MemoryKind Kind, void *Address) {
  if (Kind == MemoryKind::Pinned)
    return FERRY_CUDA_IN(Primary, cuMemFreeHost, Address);
  return FERRY_CUDA_IN(Primary, cuMemFree, devicePointer(Address));
}

Expected<void *> CudaDevice::pin(void *Host, size_t Bytes) {
  constexpr unsigned Flags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
  // The driver refuses constant data unless it is told.
  if (Error Failure = FERRY_CUDA_IN(Primary, cuMemHostRegister, Host, Bytes, Flags))
    if (FERRY_CUDA_IN(Primary, cuMemHostRegister, Host, Bytes,
                      Flags | CU_MEMHOSTREGISTER_READ_ONLY))
      return Failure;
  CUdeviceptr Address = 0;
  if (Error Failure = FERRY_CUDA_IN(Primary, cuMemHostGetDevicePointer, &Address, Host, 0)) {
    warnOnFailure(unpin(Host));
    return Failure;
  }
  return reinterpret_cast<void *>(Address);
}

Error CudaDevice::unpin(void *Host) { return FERRY_CUDA_IN(Primary, cuMemHostUnregister, Host); }

bool CudaDevice::canAccess(const void *Host, size_t Bytes) {
  if (Info.ReachesPageableMemory)
    return true;
  // Device memory has no host pointer, and pageable memory has no attributes at all.
  CUdeviceptr Wanted = devicePointer(Host), Seen = 0, Start = 0;
  void *OnHost = nullptr;
  size_t Size = 0;
  auto Ask = [&](CUpointer_attribute Attribute, void *Value) {
    return !FERRY_CUDA_IN(Primary, cuPointerGetAttribute, Value, Attribute, Wanted);
  };
  return Ask(CU_POINTER_ATTRIBUTE_HOST_POINTER, static_cast<void *>(&OnHost)) && OnHost == Host &&
         Ask(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, &Seen) && Seen == Wanted &&
         Ask(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, &Start) &&
         Ask(CU_POINTER_ATTRIBUTE_RANGE_SIZE, &Size) && Wanted - Start <= Size &&
         Bytes <= Size - (Wanted - Start);
}

bool CudaDevice::isDriverMemory(const void *Address) { return Primary.knows(Address); }

std::optional<Global> CudaDevice::allocationAround(const void *Address) {
  Global Found{};
  if (FERRY_CUDA_IN(Primary, cuPointerGetAttribute, &Found.Bytes, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
                    devicePointer(Address)) ||
      FERRY_CUDA_IN(Primary, cuPointerGetAttribute, static_cast<void *>(&Found.Address),
                    CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, devicePointer(Address)))
    return std::nullopt;
  return Found;
}

ForeignHandles CudaDevice::foreignHandles() {
  return {reinterpret_cast<void *>(static_cast<intptr_t>(Handle)), Primary.Raw};
}

Expected<std::unique_ptr<ForeignStream>> CudaDevice::makeForeignStream() {
  return cuda::makeForeignStream(Primary);
}

} // namespace ferry::plugin::cuda
