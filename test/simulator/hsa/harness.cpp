#include "test/simulator/hsa/harness.h"

#include <cstring>
#include <thread>

namespace ferry::sim::test {
namespace {

hsa_agent_t startOn(size_t Ordinal) {
  ok(hsa_init());
  return agents(HSA_DEVICE_TYPE_GPU).at(Ordinal);
}

/// Drives the work behind a signal that will never complete.
void pollUntilSet(int &Flag, hsa_signal_t Signal) {
  while (!std::atomic_ref(Flag).load())
    hsa_signal_wait_scacquire(Signal, HSA_SIGNAL_CONDITION_LT, 1, 100'000, HSA_WAIT_STATE_BLOCKED);
  EXPECT_EQ(hsa_signal_load_scacquire(Signal), 1);
}

} // namespace

void gives(uint32_t Expected, hsa_status_t Actual, Here At) {
  if (Expected == Actual)
    return;
  const char *ExpectedName = "?", *ActualName = "?";
  hsa_status_string(static_cast<hsa_status_t>(Expected), &ExpectedName);
  hsa_status_string(Actual, &ActualName);
  ADD_FAILURE_AT(At.file_name(), At.line()) << "got " << ActualName << ", not " << ExpectedName;
}

std::string textAttribute(hsa_agent_t Agent, uint32_t Which) {
  return attribute<std::array<char, 64>>(Agent, Which).data();
}

std::vector<hsa_agent_t> agents(hsa_device_type_t Type) {
  std::vector<hsa_agent_t> All;
  ok(hsa_iterate_agents(collect, &All));
  std::erase_if(All, [&](hsa_agent_t A) { return attribute(A, HSA_AGENT_INFO_DEVICE) != Type; });
  return All;
}

std::vector<std::string> isaNames(hsa_agent_t Gpu) {
  std::vector<hsa_isa_t> Isas;
  ok(hsa_agent_iterate_isas(Gpu, collect, &Isas));
  std::vector<std::string> Names;
  for (hsa_isa_t Isa : Isas) {
    uint32_t Length = 0;
    ok(hsa_isa_get_info_alt(Isa, HSA_ISA_INFO_NAME_LENGTH, &Length));
    std::string Name(Length, '?');
    ok(hsa_isa_get_info_alt(Isa, HSA_ISA_INFO_NAME, Name.data()));
    EXPECT_EQ(Name.back(), '\0');
    Names.push_back(Name.substr(0, Length - 1));
  }
  return Names;
}

hsa_amd_memory_pool_t pool(hsa_agent_t Owner, uint32_t Flags) {
  std::vector<hsa_amd_memory_pool_t> All;
  ok(hsa_amd_agent_iterate_memory_pools(Owner, collect, &All));
  std::erase_if(All, [&](hsa_amd_memory_pool_t Pool) {
    uint32_t Own = 0;
    ok(hsa_amd_memory_pool_get_info(Pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &Own));
    return Own != Flags;
  });
  return All.at(0);
}

int *allocate(hsa_agent_t Owner, uint32_t Flags, size_t Words) {
  void *Address = nullptr;
  ok(hsa_amd_memory_pool_allocate(pool(Owner, Flags), Words * sizeof(int), 0, &Address));
  return static_cast<int *>(Address);
}

hsa_signal_t newSignal(hsa_signal_value_t Value) {
  hsa_signal_t Signal{};
  ok(hsa_signal_create(Value, 0, nullptr, &Signal));
  return Signal;
}

hsa_signal_value_t await(hsa_signal_t Signal) {
  for (;;)
    if (hsa_signal_value_t Value = hsa_signal_wait_scacquire(Signal, HSA_SIGNAL_CONDITION_LT, 1,
                                                             UINT64_MAX, HSA_WAIT_STATE_BLOCKED);
        Value < 1)
      return Value;
}

void awaitFlag(const int &Flag) {
  while (!__atomic_load_n(&Flag, __ATOMIC_ACQUIRE))
    std::this_thread::yield();
}

int readWord(const int *Address) {
  int Value = 0;
  ok(hsa_memory_copy(&Value, Address, sizeof(Value)));
  return Value;
}

Code::Code(const std::string &Name) : Bytes(readFile(CODE_OBJECT_DIR "/" + Name + ".co")) {
  ok(hsa_code_object_reader_create_from_memory(Bytes.data(), Bytes.size(), &Reader));
  ok(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, nullptr,
                               &Executable));
}

hsa_status_t Code::load(hsa_agent_t Gpu) const {
  return hsa_executable_load_agent_code_object(Executable, Gpu, Reader, nullptr, nullptr);
}

hsa_executable_symbol_t Code::symbol(const std::string &Name, hsa_agent_t Gpu) const {
  hsa_executable_symbol_t Symbol{};
  ok(hsa_executable_get_symbol_by_name(Executable, Name.c_str(), &Gpu, &Symbol));
  return Symbol;
}

uint16_t Header::of(hsa_packet_type_t Type) const {
  return Type | Barrier << HSA_PACKET_HEADER_BARRIER |
         Acquire << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
         Release << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

hsa_barrier_and_packet_t barrier(const std::vector<hsa_signal_t> &Dependencies, Header H) {
  hsa_barrier_and_packet_t P{};
  P.header = H.of(HSA_PACKET_TYPE_BARRIER_AND);
  std::ranges::copy(Dependencies, P.dep_signal);
  P.completion_signal = newSignal();
  return P;
}

Queue::Queue(hsa_agent_t Gpu, hsa_queue_type32_t Type) {
  auto OnError = [](hsa_status_t Status, hsa_queue_t *Source, void *Self) {
    EXPECT_EQ(Source, static_cast<Queue *>(Self)->Raw);
    setFlag(static_cast<Queue *>(Self)->Error, Status);
  };
  ok(hsa_queue_create(Gpu, 64, Type, OnError, this, UINT32_MAX, UINT32_MAX, &Raw));
}

Dispatch &Queue::slot(uint64_t Index) const {
  return static_cast<Dispatch *>(Raw->base_address)[Index & (Raw->size - 1)];
}

void Queue::publish(uint64_t Index, const void *Packet) const {
  std::array<uint32_t, 16> Words{};
  std::memcpy(Words.data(), Packet, sizeof(Words));
  auto *Slot = reinterpret_cast<uint32_t *>(&slot(Index));
  std::copy(Words.begin() + 1, Words.end(), Slot + 1);
  std::atomic_ref(*Slot).store(Words[0], std::memory_order_release);
}

void Queue::rejects(uint32_t Expected, const Dispatch &P, Here At) {
  pollUntilSet(Error, submit(P));
  gives(Expected, static_cast<hsa_status_t>(Error), At);
}

Gpu::Gpu(size_t Ordinal, const std::string &CodeName)
    : Agent(startOn(Ordinal)), Cpu(agents(HSA_DEVICE_TYPE_CPU).at(0)), Q(Agent),
      Kernels(CodeName.empty() ? textAttribute(Agent, HSA_AGENT_INFO_NAME) : CodeName) {
  ok(Kernels.load(Agent));
  ok(hsa_executable_freeze(Kernels.Executable, nullptr));
}

int *Gpu::hostWords(size_t Count, uint32_t Flags) const {
  int *Words = allocate(Cpu, Flags, Count);
  ok(hsa_amd_agents_allow_access(1, &Agent, nullptr, Words));
  std::fill_n(Words, Count, 0);
  return Words;
}

Dispatch Gpu::packet(const std::string &Kernel, const std::vector<uint64_t> &Arguments,
                     Shape S) const {
  hsa_executable_symbol_t Symbol = Kernels.symbol(Kernel + ".kd", Agent);
  Dispatch P = with({}, {});
  P.setup = 1;
  P.workgroup_size_x = S.Items;
  P.grid_size_x = S.Groups * S.Items;
  P.workgroup_size_y = P.workgroup_size_z = P.grid_size_y = P.grid_size_z = 1;
  P.kernel_object = attribute<uint64_t>(Symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT);
  P.group_segment_size =
      attribute<uint32_t>(Symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE);
  P.private_segment_size =
      attribute<uint32_t>(Symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE);
  P.completion_signal = newSignal();

  P.kernarg_address = hostWords(128, Kernarg);
  auto *Hidden = std::ranges::copy(Arguments, static_cast<uint64_t *>(P.kernarg_address)).out;
  const struct {
    uint32_t Groups[3];
    uint16_t Items[3];
  } Sizes{{S.Groups, 1, 1}, {S.Items, 1, 1}};
  std::memcpy(Hidden, &Sizes, 18);
  Hidden[8] = P.setup;
  return P;
}

hsa_signal_t Gpu::copy(void *To, const void *From, const std::vector<hsa_signal_t> &After) const {
  hsa_signal_t Done = newSignal();
  ok(hsa_amd_memory_async_copy(To, Agent, From, Agent, sizeof(int), After.size(),
                               After.empty() ? nullptr : After.data(), Done));
  return Done;
}

void faultsAt(const void *Address, const Gpu &G, const std::function<hsa_signal_t()> &Cause) {
  static hsa_amd_event_t Seen;
  static int Called;
  auto Handler = [](const hsa_amd_event_t *Event, void *) {
    Seen = *Event;
    setFlag(Called);
    return HSA_STATUS_SUCCESS;
  };
  ok(hsa_amd_register_system_event_handler(Handler, nullptr));
  pollUntilSet(Called, Cause());
  EXPECT_EQ(Seen.event_type, HSA_AMD_GPU_MEMORY_FAULT_EVENT);
  EXPECT_EQ(Seen.memory_fault.agent.handle, G.Agent.handle);
  EXPECT_EQ(Seen.memory_fault.virtual_address, Gpu::word(Address));
  EXPECT_EQ(Seen.memory_fault.fault_reason_mask, HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT);
  EXPECT_EQ(G.Q.Error, 0);
}

} // namespace ferry::sim::test
