#include "plugins/amdgpu/queue_pool.h"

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

bool Queue::trySubmit(const Api &Hsa, const hsa_kernel_dispatch_packet_t &Dispatch,
                      Dependence After) {
  // A claimed slot must be published, so slots are claimed only when they are free.
  uint64_t Slots = After.Signal.handle ? 2 : 1;
  uint64_t Index = Hsa.hsa_queue_load_write_index_relaxed(Raw);
  for (;;) {
    if (Index + Slots > Hsa.hsa_queue_load_read_index_scacquire(Raw) + Raw->size)
      return false;
    uint64_t Seen = Hsa.hsa_queue_cas_write_index_relaxed(Raw, Index, Index + Slots);
    if (Seen == Index)
      break;
    Index = Seen;
  }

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
  Hsa.hsa_signal_store_screlease(Raw->doorbell_signal, static_cast<hsa_signal_value_t>(Index));
  return true;
}

QueuePool::QueuePool(const Agent &Gpu, Faults &Log, unsigned Cap)
    : Gpu(Gpu), Log(Log), Queues(Cap), Cap(Cap) {}

QueuePool::~QueuePool() {
  if (Gpu.Hsa.isInForkedChild())
    return;
  for (Queue &Each : std::span(Queues).first(Count))
    warnOnFailure(FERRY_HSA(Gpu.Hsa, hsa_queue_destroy, Each.Raw));
}

Error QueuePool::open() {
  if (Error Failure = create(Queues.front()))
    return std::move(Failure).context("making the first queue; other processes may hold them all");
  Count = 1;
  return {};
}

Error QueuePool::create(Queue &Next) {
  uint32_t Size = std::clamp(PreferredRingSize, Gpu.LeastQueueSize, Gpu.MostQueueSize);
  return FERRY_HSA(Gpu.Hsa, hsa_queue_create, Gpu.Handle, Size, HSA_QUEUE_TYPE_MULTI,
                   Faults::onQueueError, &Log, UINT32_MAX, UINT32_MAX, &Next.Raw);
}

Queue *QueuePool::claimIdle(unsigned Among, uint32_t Claim) {
  unsigned Made = Count.load(std::memory_order_acquire);
  for (Queue &Each : std::span(Queues).first(std::min(Made, Among)))
    if (uint32_t Idle = 0; Each.Users.load(std::memory_order_relaxed) == Idle &&
                           Each.Users.compare_exchange_strong(Idle, Claim))
      return &Each;
  if (Made >= Among)
    return nullptr;

  // Making a queue takes milliseconds, which only one thread need spend.
  std::unique_lock Lock(GrowthMutex, std::try_to_lock);
  if (!Lock || Count != Made || Made == Cap)
    return nullptr;
  Queue &Fresh = Queues[Made];
  if (create(Fresh)) {
    Cap = Made;
    return nullptr;
  }
  Fresh.Users = Claim;
  Count.store(Made + 1, std::memory_order_release);
  return &Fresh;
}

Queue &QueuePool::share() {
  for (;;) {
    if (Queue *Idle = claimIdle(Cap, 1))
      return *Idle;
    // The Reserved bit outweighs any count.
    std::span Made = std::span(Queues).first(Count.load(std::memory_order_acquire));
    Queue *Least = nullptr;
    uint32_t Fewest = UINT32_MAX;
    for (Queue &Each : Made)
      if (uint32_t Users = Each.Users.load(std::memory_order_relaxed); Users < Fewest) {
        Least = &Each;
        Fewest = Users;
      }
    // Every queue can be reserved while another is being made, or once the cap has fallen.
    if ((Fewest & Queue::Reserved) && Made.size() < Cap)
      std::scoped_lock UntilItIsMade(GrowthMutex);
    else if (Least && Least->Users.compare_exchange_strong(Fewest, Fewest + 1))
      return *Least;
  }
}

Queue *QueuePool::reserve() { return claimIdle(Cap - 1, Queue::Reserved | 1); }

bool QueuePool::upgrade(Queue &Shared) {
  uint32_t Alone = 1;
  return &Shared < &Queues[Cap - 1] &&
         Shared.Users.compare_exchange_strong(Alone, Queue::Reserved | 1);
}

void QueuePool::release(Queue &Held, bool WasReserved) {
  Held.Users.fetch_sub(WasReserved ? Queue::Reserved | 1 : 1, std::memory_order_release);
}

bool QueuePool::anyInUse() const {
  return std::ranges::any_of(Queues, [](const Queue &Each) { return Each.Users != 0; });
}

} // namespace ferry::plugin::amdgpu
