// The HSA runtime, for use inside a scenario.
#pragma once

#include "test/simulator/scenario.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <algorithm>
#include <array>
#include <atomic>

namespace ferry::sim::test {

inline Environment machine(const char *Gpus) { return {{"FERRY_SIMULATE", Gpus}}; }
inline const Environment Twins = machine("gfx90a,gfx90a");

/// \p Expected may be one of AMD's additions.
void gives(uint32_t Expected, hsa_status_t Actual, Here At = Here::current());
inline void ok(hsa_status_t Actual, Here At = Here::current()) {
  gives(HSA_STATUS_SUCCESS, Actual, At);
}

template <typename T> hsa_status_t collect(T Item, void *List) {
  static_cast<std::vector<T> *>(List)->push_back(Item);
  return HSA_STATUS_SUCCESS;
}

inline hsa_status_t ask(hsa_agent_t Agent, uint32_t Which, void *Value) {
  return hsa_agent_get_info(Agent, static_cast<hsa_agent_info_t>(Which), Value);
}
template <typename T = uint32_t> T attribute(hsa_agent_t Agent, uint32_t Which) {
  T Value{};
  ok(ask(Agent, Which, &Value));
  return Value;
}
std::string textAttribute(hsa_agent_t Agent, uint32_t Which);
std::vector<hsa_agent_t> agents(hsa_device_type_t Type);
std::vector<std::string> isaNames(hsa_agent_t Gpu);

inline constexpr uint32_t Coarse = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
inline constexpr uint32_t Fine = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
inline constexpr uint32_t Kernarg = Fine | HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
inline constexpr uint32_t Group = 0;
hsa_amd_memory_pool_t pool(hsa_agent_t Owner, uint32_t Flags);
int *allocate(hsa_agent_t Owner, uint32_t Flags, size_t Words = 1);

hsa_signal_t newSignal(hsa_signal_value_t Value = 1);
/// Waits for a value below 1, and returns it.
hsa_signal_value_t await(hsa_signal_t Signal);
/// Waits without the runtime's help.
void awaitFlag(const int &Flag);
inline void setFlag(int &Flag, int Value = 1) { std::atomic_ref(Flag).store(Value); }
/// With a blocking copy.
int readWord(const int *Address);

/// A code object on its way through the loader. The constructor stops before loading it.
struct Code {
  explicit Code(const std::string &Name);
  hsa_status_t load(hsa_agent_t Gpu) const;
  hsa_executable_symbol_t symbol(const std::string &Name, hsa_agent_t Gpu) const;

  std::string Bytes;
  hsa_code_object_reader_t Reader{};
  hsa_executable_t Executable{};
};

template <typename T> T attribute(hsa_executable_symbol_t S, hsa_executable_symbol_info_t Which) {
  T Value{};
  ok(hsa_executable_symbol_get_info(S, Which, &Value));
  return Value;
}

using Dispatch = hsa_kernel_dispatch_packet_t;

struct Header {
  bool Barrier = false;
  int Acquire = HSA_FENCE_SCOPE_SYSTEM, Release = HSA_FENCE_SCOPE_SYSTEM;
  uint16_t of(hsa_packet_type_t Type) const;
};

struct Shape {
  uint32_t Groups = 1;
  uint16_t Items = 1;
};

hsa_barrier_and_packet_t barrier(const std::vector<hsa_signal_t> &Dependencies, Header H = {});

struct Queue {
  explicit Queue(hsa_agent_t Gpu, hsa_queue_type32_t Type = HSA_QUEUE_TYPE_MULTI);
  Queue(const Queue &) = delete;

  uint64_t claim() const { return hsa_queue_add_write_index_relaxed(Raw, 1); }
  Dispatch &slot(uint64_t Index) const;
  void publish(uint64_t Index, const void *Packet) const;
  void ring(uint64_t Index) const { hsa_signal_store_screlease(Raw->doorbell_signal, Index); }

  /// Does all of that once the slot is free, and returns the completion signal.
  template <typename Packet> hsa_signal_t submit(const Packet &P) const {
    uint64_t Index = claim();
    while (Index - hsa_queue_load_read_index_scacquire(Raw) >= Raw->size)
      ;
    publish(Index, &P);
    ring(Index);
    return P.completion_signal;
  }
  /// Checks that the packet gives the callback \p Error, and never completes.
  void rejects(uint32_t Error, const Dispatch &P, Here At = Here::current());

  hsa_queue_t *Raw = nullptr;
  int Error = 0;
};

/// A GPU with a queue of 64 packets and a code object: by default, the one named as the GPU is.
struct Gpu {
  explicit Gpu(size_t Ordinal = 0, const std::string &CodeName = "");

  int *deviceWords(size_t Count = 1) const { return allocate(Agent, Coarse, Count); }
  /// Zeroed, and open to this GPU.
  int *hostWords(size_t Count = 1, uint32_t Flags = Fine) const;

  /// A correct packet, with a signal and arguments of its own.
  Dispatch packet(const std::string &Kernel, const std::vector<uint64_t> &Arguments, Shape S) const;
  template <typename... Arguments> Dispatch packet(const char *Kernel, Arguments... Values) const {
    return packet(Kernel, {word(Values)...}, {});
  }
  template <typename... Arguments> hsa_signal_t launch(const char *Kernel, Arguments... Values) {
    return Q.submit(packet(Kernel, Values...));
  }
  template <typename... Arguments> void run(const char *Kernel, Arguments... Values) {
    EXPECT_EQ(await(launch(Kernel, Values...)), 0);
  }
  /// Starts a copy of one word.
  hsa_signal_t copy(void *To, const void *From, const std::vector<hsa_signal_t> &After = {}) const;

  static uint64_t word(const void *Pointer) { return reinterpret_cast<uint64_t>(Pointer); }
  static uint64_t word(int Value) { return Value; }

  hsa_agent_t Agent, Cpu;
  Queue Q;
  Code Kernels;
};

inline Dispatch with(Header H, Dispatch P) {
  P.header = H.of(HSA_PACKET_TYPE_KERNEL_DISPATCH);
  return P;
}

/// Checks that \p Cause gives the system event handler a fault of \p G's at \p Address.
void faultsAt(const void *Address, const Gpu &G, const std::function<hsa_signal_t()> &Cause);

} // namespace ferry::sim::test
