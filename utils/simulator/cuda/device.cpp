#include "utils/simulator/cuda/device.h"

#include "utils/simulator/engine/random.h"
#include "utils/simulator/engine/vendor_settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace ferry::sim::cuda {
namespace {

uint32_t parseArchitecture(std::string_view Name) {
  std::string_view Digits = Name.starts_with("sm_") ? Name.substr(3) : "";
  // The suffixes name code that needs the exact chip or its family; the chip is the same.
  if (Digits.ends_with('a') || Digits.ends_with('f'))
    Digits.remove_suffix(1);
  uint64_t Sm = parseNumber(Digits).value_or(0);
  if (Sm < 70 || Sm > 129)
    rejectSetting("FERRY_SIMULATE", Name,
                  "list NVIDIA architectures from sm_70 to sm_129, such as sm_80,sm_90");
  return Sm;
}

std::string uuidText(const Device &D) {
  CUuuid Id = D.uuid();
  std::string Text = "GPU";
  for (size_t I = 0; I < sizeof(Id.bytes); ++I)
    Text += fmt::format("{}{:02x}", I == 0 || (I >= 4 && I <= 10 && I % 2 == 0) ? "-" : "",
                        static_cast<uint8_t>(Id.bytes[I]));
  return Text;
}

} // namespace

Profile Profile::fromSettings() {
  return {.Stub = hasProfile("stub"),
          .NoDevice = hasProfile("no-device"),
          .Mismatch = hasProfile("mismatch"),
          .OldDriver = hasProfile("old-driver"),
          .Serial = hasProfile("serial"),
          .NoPools = hasProfile("no-pools"),
          .Pageable = hasProfile("pageable") || hasProfile("ats"),
          .SharesPageTables = hasProfile("ats"),
          .Integrated = hasProfile("integrated"),
          .HostAlias = hasProfile("host-alias"),
          .ExclusiveManaged = hasProfile("exclusive-managed"),
          .NoPeers = hasProfile("no-peers"),
          .FewThreads = hasProfile("few-threads"),
          .NoJit = hasProfile("no-jit"),
          .JitDisabled = hasProfile("jit-disabled"),
          .Display = hasProfile("display"),
          .EarlyShutdown = hasProfile("early-shutdown")};
}

std::string Device::name() const { return fmt::format("Ferry simulated sm_{}", Sm); }

CUuuid Device::uuid() const {
  Random Bytes(Sm, Slot);
  CUuuid Id;
  for (char &Byte : Id.bytes)
    Byte = static_cast<char>(Bytes.next());
  return Id;
}

std::optional<int> Device::attribute(CUdevice_attribute Which, const Profile &Traits) const {
  switch (Which) {
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
    return Sm / 10;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    return Sm % 10;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
    return smCount();
  case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
    return WarpSize;
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:
    return MaxThreadsPerBlock;
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z:
    return 64;
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
  case CU_DEVICE_ATTRIBUTE_MAX_PITCH:
    return INT32_MAX;
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z:
    return UINT16_MAX;
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
    return threadsPerSm();
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR:
    return blocksPerSm();
  case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
  case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR:
    return RegistersPerSm;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
    return DefaultSharedLimit;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
    return sharedOptInLimit();
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
    return sharedPerSm();
  case CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK:
    return reservedSharedPerBlock();
  case CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY:
    return 64 << 10;
  case CU_DEVICE_ATTRIBUTE_CLOCK_RATE:
    return 1000000; // In kHz: the clock registers count nanoseconds.
  case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID:
    return Slot + 1;
  case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT:
    return Traits.Display && Slot == 0;
  case CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT:
    return Traits.Serial ? 0 : 2;
  case CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS:
  case CU_DEVICE_ATTRIBUTE_GPU_OVERLAP:
    return !Traits.Serial;
  case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
    return !Traits.NoPools;
  case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS:
    return Traits.Pageable;
  case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES:
    return Traits.SharesPageTables;
  case CU_DEVICE_ATTRIBUTE_INTEGRATED:
    return Traits.Integrated;
  case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
    return !Traits.ExclusiveManaged;
  case CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM:
    return !Traits.HostAlias;
  case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
  case CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED:
  case CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED:
  case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
  case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    return 1;
  default:
    // The rest describe features that this device does not have.
    if (Which > 0 && Which < CU_DEVICE_ATTRIBUTE_MAX)
      return 0;
    return std::nullopt;
  }
}

std::vector<Device> visibleDevices() {
  std::vector<std::string> Names = architecturesOf(Vendor::Nvidia);
  std::vector<Device> All;
  All.reserve(Names.size());
  for (const std::string &Name : Names)
    All.push_back({{parseArchitecture(Name)}, static_cast<uint32_t>(All.size())});

  const char *Filter = std::getenv("CUDA_VISIBLE_DEVICES");
  if (!Filter)
    return All;
  // As on hardware, the list ends at the first item that names no further device.
  std::vector<Device> Visible;
  for (const std::string &Item : splitList(Filter)) {
    auto Found = std::find_if(All.begin(), All.end(), [&](const Device &D) {
      return parseNumber(Item) == D.Slot || (Item.size() > 4 && uuidText(D).starts_with(Item));
    });
    if (Found == All.end())
      break;
    Visible.push_back(*Found);
    All.erase(Found);
  }
  return Visible;
}

} // namespace ferry::sim::cuda
