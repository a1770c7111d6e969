#include "plugins/amdgpu/queue.h"

#include <algorithm>
#include <cstring>

namespace ferry::plugin::amdgpu {
namespace {

constexpr uint32_t PreferredRingSize = 512;
constexpr size_t PacketBytes = 64;

uint16_t header(hsa_packet_type_t Type, bool AfterEarlierPackets, hsa_fence_scope_t Scope) {
  return Type << HSA_PACKET_HEADER_TYPE | AfterEarlierPackets << HSA_PACKET_HEADER_BARRIER |
         Scope << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
         Scope << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

/// The hardware may take a packet the moment that its first word changes, so that goes last.
template <typename Packet> void publish(hsa_queue_t &Ring, uint64_t Index, const Packet &Whole) {
  static_assert(sizeof Whole == PacketBytes);
  std::array<uint32_t, PacketBytes / sizeof(uint32_t)> Words{};
  std::memcpy(Words.data(), &Whole, PacketBytes);
  uint32_t *Slot =
      static_cast<uint32_t *>(Ring.base_address) + (Index & (Ring.size - 1)) * Words.size();
  std::copy(Words.begin() + 1, Words.end(), Slot + 1);
  std::atomic_ref(*Slot).store(Words.front(), std::memory_order_release);
}

} // namespace

Queue::~Queue() {
  if (Raw && !Hsa->isInForkedChild())
    warnOnFailure(FERRY_HSA(*Hsa, hsa_queue_destroy, Raw));
}

Error Queue::open(const Agent &Gpu, Faults &Log) {
  Hsa = &Gpu.Hsa;
  uint32_t Size = std::clamp(PreferredRingSize, Gpu.LeastQueueSize, Gpu.MostQueueSize);
  hsa_queue_t *Made = nullptr;
  FERRY_TRY(FERRY_HSA(*Hsa, hsa_queue_create, Gpu.Handle, Size, HSA_QUEUE_TYPE_MULTI,
                      Faults::onQueueError, &Log, UINT32_MAX, UINT32_MAX, &Made));
  Raw = Made;
  // The hardware may read this only once, and a tool can ask for times at any moment.
  return FERRY_HSA(*Hsa, hsa_amd_profiling_set_profiler_enabled, Raw, 1);
}

std::optional<uint64_t> Queue::claim(uint64_t Slots) {
  // An add could not be taken back, and would leave the caller waiting for room.
  uint64_t Index = Hsa->hsa_queue_load_write_index_relaxed(Raw);
  while (Index + Slots <= Hsa->hsa_queue_load_read_index_scacquire(Raw) + Raw->size) {
    uint64_t Seen = Hsa->hsa_queue_cas_write_index_relaxed(Raw, Index, Index + Slots);
    if (Seen == Index)
      return Index;
    Index = Seen;
  }
  return std::nullopt;
}

void Queue::ring(uint64_t Index) {
  Hsa->hsa_signal_store_screlease(Raw->doorbell_signal, static_cast<hsa_signal_value_t>(Index));
}

bool Queue::trySubmit(const hsa_kernel_dispatch_packet_t &Dispatch, Dependence After) {
  std::optional<uint64_t> First = claim(After.Signal.handle ? 2 : 1);
  if (!First)
    return false;
  uint64_t Index = *First;
  if (After.Signal.handle) {
    hsa_barrier_and_packet_t Barrier{};
    // The dispatch's own fence follows the barrier.
    Barrier.header = header(HSA_PACKET_TYPE_BARRIER_AND, false, HSA_FENCE_SCOPE_NONE);
    Barrier.dep_signal[0] = After.Signal;
    publish(*Raw, Index++, Barrier);
  }
  // Any kernel may read what the host or a copy engine wrote, and write what they will read.
  hsa_kernel_dispatch_packet_t Packet = Dispatch;
  Packet.header =
      header(HSA_PACKET_TYPE_KERNEL_DISPATCH, After.EarlierPackets, HSA_FENCE_SCOPE_SYSTEM);
  publish(*Raw, Index, Packet);
  ring(Index);
  return true;
}

bool Queue::tryMarkEnd(hsa_signal_t Done, hsa_signal_t After) {
  std::optional<uint64_t> Index = claim(1);
  if (!Index)
    return false;
  hsa_barrier_and_packet_t Barrier{};
  Barrier.header = header(HSA_PACKET_TYPE_BARRIER_AND, true, HSA_FENCE_SCOPE_SYSTEM);
  Barrier.dep_signal[0] = After;
  Barrier.completion_signal = Done;
  publish(*Raw, *Index, Barrier);
  ring(*Index);
  return true;
}

} // namespace ferry::plugin::amdgpu
