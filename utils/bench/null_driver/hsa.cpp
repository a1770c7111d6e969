// An HSA runtime that accepts code and runs none, so that a benchmark times the runtime alone. It
// has one gfx90a GPU. Memory is the host's, a packet completes when its doorbell rings, and nothing
// is checked. Threads: any; it takes no lock.
#include "support/elf_file.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <atomic>
#include <cstdlib>
#include <deque>
#include <string>

using namespace ferry;

namespace {

constexpr uint64_t Cpu = 1, Gpu = 2;
enum Pool : uint64_t { HostPool = 1, ArgumentPool, LocalPool, GroupPool };
constexpr std::string_view Isa = "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-";
constexpr hsa_status_t Success = HSA_STATUS_SUCCESS;

struct Queue {
  hsa_queue_t Public{};
  std::atomic<uint64_t> Written = 0, Read = 0;
};

struct alignas(64) Signal {
  std::atomic<hsa_signal_value_t> Value;
  Queue *DoorbellOf = nullptr;
};

struct Symbol {
  std::string Name;
  std::vector<std::byte> Contents;
};
using Executable = std::deque<Symbol>;

template <typename T> T &behind(auto Handle) { return *reinterpret_cast<T *>(Handle.handle); }

template <typename Handle> hsa_status_t giveHandle(Handle *Result, const void *Object) {
  Result->handle = reinterpret_cast<uint64_t>(Object);
  return Success;
}

template <typename T> hsa_status_t give(void *Result, std::type_identity_t<T> Value) {
  std::memcpy(Result, &Value, sizeof Value);
  return Success;
}

hsa_status_t giveText(void *Result, std::string_view Text) {
  static_cast<char *>(Result)[Text.copy(static_cast<char *>(Result), Text.size())] = '\0';
  return Success;
}

template <typename Handle>
hsa_status_t visit(std::initializer_list<uint64_t> All, hsa_status_t (*Visit)(Handle, void *),
                   void *Data) {
  for (uint64_t Each : All)
    if (hsa_status_t Status = Visit({Each}, Data))
      return Status;
  return Success;
}

/// Whoever takes a packet's header completes it, so threads that ring together need no lock.
void completePackets(Queue &Q) {
  for (;;) {
    auto &Packet =
        static_cast<hsa_barrier_and_packet_t *>(Q.Public.base_address)[Q.Read % Q.Public.size];
    if (std::atomic_ref(Packet.header).exchange(HSA_PACKET_TYPE_INVALID) == HSA_PACKET_TYPE_INVALID)
      return;
    if (Packet.completion_signal.handle)
      --behind<Signal>(Packet.completion_signal).Value;
    ++Q.Read;
  }
}

Queue &queueOf(const hsa_queue_t *Public) {
  return *reinterpret_cast<Queue *>(const_cast<hsa_queue_t *>(Public));
}

} // namespace

hsa_status_t hsa_status_string(hsa_status_t, const char **Text) {
  return give<const char *>(Text, "the null driver failed");
}

hsa_status_t hsa_system_get_info(hsa_system_info_t Which, void *Value) {
  if (Which == HSA_SYSTEM_INFO_VERSION_MAJOR || Which == HSA_SYSTEM_INFO_VERSION_MINOR)
    return give<uint16_t>(Value, 1);
  return Which == HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY ? give<uint64_t>(Value, 1'000'000'000)
                                                      : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*Visit)(hsa_agent_t, void *), void *Data) {
  return visit({Cpu, Gpu}, Visit, Data);
}

hsa_status_t hsa_agent_get_info(hsa_agent_t Agent, hsa_agent_info_t Which, void *Value) {
  switch (static_cast<unsigned>(Which)) {
  case HSA_AGENT_INFO_NAME:
  case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
    return giveText(Value, "gfx90a");
  case HSA_AMD_AGENT_INFO_UUID:
    return giveText(Value, "GPU-0");
  case HSA_AGENT_INFO_DEVICE:
    return give<uint32_t>(Value, Agent.handle == Gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
  case HSA_AGENT_INFO_FEATURE:
    return give<uint32_t>(Value, HSA_AGENT_FEATURE_KERNEL_DISPATCH);
  case HSA_AGENT_INFO_WAVEFRONT_SIZE:
  case HSA_AGENT_INFO_QUEUE_MIN_SIZE:
  case HSA_AGENT_INFO_QUEUES_MAX:
  case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
  case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU:
    return give<uint32_t>(Value, 64);
  case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE:
  case HSA_AGENT_INFO_QUEUE_MAX_SIZE:
    return give<uint32_t>(Value, 1024);
  case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
    return give<std::array<uint16_t, 3>>(Value, {1024, 1024, 1024});
  case HSA_AMD_AGENT_INFO_CHIP_ID:
    return give<uint32_t>(Value, 0);
  case HSA_AGENT_INFO_GRID_MAX_DIM:
    return give<hsa_dim3_t>(Value, {UINT32_MAX, UINT32_MAX, UINT32_MAX});
  case HSA_AGENT_INFO_PROFILE:
  case HSA_AMD_AGENT_INFO_DOMAIN:
  case HSA_AMD_AGENT_INFO_BDFID:
    return give<uint32_t>(Value, 0);
  default:
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t, hsa_status_t (*Visit)(hsa_isa_t, void *),
                                    void *Data) {
  return visit({Gpu}, Visit, Data);
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t, hsa_isa_info_t Which, void *Value) {
  return Which == HSA_ISA_INFO_NAME ? giveText(Value, Isa) : give<uint32_t>(Value, Isa.size() + 1);
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t Agent, hsa_status_t (*Visit)(hsa_amd_memory_pool_t, void *), void *Data) {
  return Agent.handle == Gpu ? visit({LocalPool, GroupPool}, Visit, Data)
                             : visit({HostPool, ArgumentPool}, Visit, Data);
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t Of,
                                          hsa_amd_memory_pool_info_t Which, void *Value) {
  constexpr uint32_t Fine = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
  switch (Which) {
  case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
    return give<uint32_t>(Value,
                          Of.handle == GroupPool ? HSA_AMD_SEGMENT_GROUP : HSA_AMD_SEGMENT_GLOBAL);
  case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
    return give<uint32_t>(Value, Of.handle == HostPool ? Fine
                                 : Of.handle == ArgumentPool
                                     ? Fine | HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT
                                     : uint32_t{HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED});
  case HSA_AMD_MEMORY_POOL_INFO_SIZE:
    return give<size_t>(Value, size_t{64} << (Of.handle == GroupPool ? 10 : 30));
  case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
    return give<bool>(Value, true);
  default:
    return give<size_t>(Value, 4096);
  }
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t, hsa_amd_memory_pool_t,
                                                hsa_amd_agent_memory_pool_info_t, void *Value) {
  return give<uint32_t>(Value, HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT);
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t, size_t Bytes, uint32_t,
                                          void **Address) {
  return posix_memalign(Address, 256, Bytes) == 0 ? Success : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t hsa_amd_memory_pool_free(void *Address) {
  std::free(Address);
  return Success;
}

hsa_status_t hsa_amd_memory_lock(void *Host, size_t, hsa_agent_t *, int, void **Address) {
  return give<void *>(Address, Host);
}

hsa_status_t hsa_amd_pointer_info(const void *, hsa_amd_pointer_info_t *Info, void *(*)(size_t),
                                  uint32_t *, hsa_agent_t **) {
  Info->type = HSA_EXT_POINTER_TYPE_UNKNOWN;
  return Success;
}

hsa_status_t hsa_amd_memory_async_copy(void *To, hsa_agent_t, const void *From, hsa_agent_t,
                                       size_t Bytes, uint32_t, const hsa_signal_t *,
                                       hsa_signal_t Done) {
  std::memcpy(To, From, Bytes);
  --behind<Signal>(Done).Value;
  return Success;
}

hsa_status_t hsa_signal_create(hsa_signal_value_t Value, uint32_t, const hsa_agent_t *,
                               hsa_signal_t *Made) {
  return giveHandle(Made, new Signal{Value});
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t Value, uint32_t, const hsa_agent_t *,
                                   uint64_t, hsa_signal_t *Made) {
  return giveHandle(Made, new Signal{Value});
}

hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t Handle) {
  return behind<Signal>(Handle).Value;
}

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t Handle, hsa_signal_condition_t,
                                             hsa_signal_value_t, uint64_t, hsa_wait_state_t) {
  return behind<Signal>(Handle).Value;
}

void hsa_signal_store_screlease(hsa_signal_t Handle, hsa_signal_value_t Value) {
  if (Signal &S = behind<Signal>(Handle); S.DoorbellOf)
    completePackets(*S.DoorbellOf);
  else
    S.Value.store(Value, std::memory_order_release);
}

void hsa_signal_store_relaxed(hsa_signal_t Handle, hsa_signal_value_t Value) {
  hsa_signal_store_screlease(Handle, Value);
}

void hsa_signal_subtract_screlease(hsa_signal_t Handle, hsa_signal_value_t Value) {
  behind<Signal>(Handle).Value -= Value;
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t Handle, hsa_signal_condition_t,
                                          hsa_signal_value_t, hsa_amd_signal_handler Handler,
                                          void *Data) {
  Handler(behind<Signal>(Handle).Value, Data);
  return Success;
}

hsa_status_t hsa_queue_create(hsa_agent_t, uint32_t Size, hsa_queue_type32_t,
                              void (*)(hsa_status_t, hsa_queue_t *, void *), void *, uint32_t,
                              uint32_t, hsa_queue_t **Made) {
  auto *Q = new Queue;
  auto *Ring = new hsa_barrier_and_packet_t[Size]{};
  for (hsa_barrier_and_packet_t &Slot : std::span(Ring, Size))
    Slot.header = HSA_PACKET_TYPE_INVALID;
  Q->Public.base_address = Ring;
  Q->Public.size = Size;
  *Made = &Q->Public;
  return giveHandle(&Q->Public.doorbell_signal, new Signal{0, Q});
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t *Q) { return queueOf(Q).Read; }
uint64_t hsa_queue_load_write_index_relaxed(const hsa_queue_t *Q) { return queueOf(Q).Written; }
uint64_t hsa_queue_add_write_index_relaxed(const hsa_queue_t *Q, uint64_t Count) {
  return queueOf(Q).Written.fetch_add(Count);
}
uint64_t hsa_queue_cas_write_index_relaxed(const hsa_queue_t *Q, uint64_t Seen, uint64_t Next) {
  queueOf(Q).Written.compare_exchange_strong(Seen, Next);
  return Seen;
}

hsa_status_t hsa_code_object_reader_create_from_memory(const void *Image, size_t Bytes,
                                                       hsa_code_object_reader_t *Reader) {
  return giveHandle(Reader, new ByteSpan(static_cast<const std::byte *>(Image), Bytes));
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t, hsa_default_float_rounding_mode_t,
                                       const char *, hsa_executable_t *Made) {
  return giveHandle(Made, new Executable);
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t Into, hsa_agent_t,
                                                   hsa_code_object_reader_t Reader, const char *,
                                                   hsa_loaded_code_object_t *) {
  const std::optional<ElfFile> Elf = ElfFile::open(behind<ByteSpan>(Reader));
  if (!Elf)
    return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  Elf->forEachSymbol([&](std::string_view Name, const Elf64_Sym &Each) {
    const ByteSpan Value = Elf->contentsOf(Name);
    behind<Executable>(Into).push_back({std::string(Name), {Value.begin(), Value.end()}});
    behind<Executable>(Into).back().Contents.resize(Each.st_size);
  });
  return Success;
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t Reader) {
  delete &behind<ByteSpan>(Reader);
  return Success;
}

hsa_status_t hsa_executable_destroy(hsa_executable_t Loaded) {
  delete &behind<Executable>(Loaded);
  return Success;
}

hsa_status_t hsa_executable_validate(hsa_executable_t, uint32_t *Result) {
  return give<uint32_t>(Result, 0);
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t In, const char *Name,
                                               const hsa_agent_t *,
                                               hsa_executable_symbol_t *Found) {
  for (const Symbol &Each : behind<Executable>(In))
    if (Each.Name == Name)
      return giveHandle(Found, &Each);
  return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t Handle,
                                            hsa_executable_symbol_info_t Which, void *Value) {
  const auto &[Name, Contents] = behind<Symbol>(Handle);
  switch (Which) {
  case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
    return give<uint32_t>(Value, Name.ends_with(".kd") ? HSA_SYMBOL_KIND_KERNEL
                                                       : HSA_SYMBOL_KIND_VARIABLE);
  case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
    return give<const void *>(Value, Contents.data());
  case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE:
    return give<uint32_t>(Value, Contents.size());
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE:
    return give<uint32_t>(Value, readAt<uint32_t>(Contents, 8).value_or(0)); // In its descriptor.
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
    return give<bool>(Value, false);
  default:
    return give<uint32_t>(Value, 0);
  }
}
