// Queues, as their producers see them: indices and doorbells.
#include "utils/simulator/hsa/driver.h"
#include "utils/simulator/hsa/ring.h"

using namespace ferry::sim;
using namespace ferry::sim::hsa;

namespace {

Queue &queue(const Call &C, const hsa_queue_t *Public) {
  for (Queue *Q : C.D.Queues)
    if (&Q->Public == Public)
      return *Q;
  require(Public, "the queue is null");
  for (const Queue &Q : C.D.AllQueuesEver)
    if (&Q.Public == Public)
      C.breach("H34", "the queue no longer exists");
  refuse(HSA_STATUS_ERROR_INVALID_QUEUE, "the pointer is not a live queue");
}

/// Moves the write index to \p New, and returns what it was.
uint64_t claim(const Call &C, Queue &Q, uint64_t New, bool Atomically) {
  uint64_t Thread = hostThreadId();
  Q.HasSeveralWriters |= Q.FirstWriter && Q.FirstWriter != Thread;
  Q.FirstWriter = Q.FirstWriter ? Q.FirstWriter : Thread;
  Q.StoresWriteIndex |= !Atomically;
  if (Q.HasSeveralWriters && Q.Public.type == HSA_QUEUE_TYPE_SINGLE)
    C.breach("H21", "several threads write to a queue of type SINGLE");
  else if (Q.HasSeveralWriters && Q.StoresWriteIndex)
    C.breach("H21", "several threads write to the queue, and not all claim slots atomically");
  if (New < Q.WriteIndex) {
    C.breach("H21", "the write index falls");
    return Q.WriteIndex;
  }
  for (uint64_t Index = Q.WriteIndex; Index < std::min(New, Q.WriteIndex + Q.size()); ++Index) {
    Q.Claimants[Index % Q.size()] = Thread;
    // A lone producer may fill a slot first, and move the index afterwards.
    if (Q.Public.type == HSA_QUEUE_TYPE_MULTI && Atomically && Index - Q.ReadIndex < Q.size())
      checkSlotIsUntouched(Q, Index);
  }
  Q.Polls = 0;
  uint64_t Old = std::exchange(Q.WriteIndex, New);
  C.D.Work.wakeSatisfiedWaiters();
  return Old;
}

uint64_t loadReadIndex(const char *Name, const hsa_queue_t *Public) {
  return enterOrDie(Name, [&](Call &C) {
    Queue &Q = queue(C, Public);
    if (!Q.Waiting.empty() && C.pollsInEarnest(Q.Polls)) {
      uint64_t Old = Q.ReadIndex;
      Q.MustStart = std::max(Q.MustStart, Old + 1);
      C.D.Pending.advance();
      C.D.Work.pollUntil([&] { return Q.ReadIndex != Old; });
    }
    return Q.ReadIndex;
  });
}

} // namespace

void ferry::sim::hsa::ringDoorbell(Call &C, Queue &Q, uint64_t Index) {
  if (Q.Dead)
    return;
  if (Index >= Q.WriteIndex)
    C.breach("H25", fmt::format("the doorbell is rung for packet {}, and the write index is {}",
                                Index, Q.WriteIndex));
  else if (Index >= Q.ReadIndex + Q.size())
    C.breach("H22", fmt::format("packet {} is submitted, but its slot still holds packet {}", Index,
                                Index - Q.size()));
  else if (!isPublished(Q, Index))
    C.breach("H25", fmt::format("the doorbell is rung before packet {} is published", Index));
  else if (Q.Public.type == HSA_QUEUE_TYPE_SINGLE && Index + 1 < Q.Announced)
    C.breach("H25", "the doorbell of a queue of type SINGLE is given a smaller index than before");
  Q.Announced = std::max(Q.Announced, std::min(Index + 1, Q.WriteIndex));
  fetchPackets(C.D);
  C.advance();
}

hsa_status_t hsa_queue_create(hsa_agent_t Handle, uint32_t Size, hsa_queue_type32_t Type,
                              Queue::ErrorCallback OnError, void *Data, uint32_t, uint32_t,
                              hsa_queue_t **Result) {
  return enter(__func__, [&](Call &C) {
    require(Result && std::has_single_bit(Size) && Type <= HSA_QUEUE_TYPE_COOPERATIVE,
            "the result is null, the size is not a power of two, or there is no such type");
    Agent &Gpu = C.agent(Handle);
    require(Gpu.isGpu() && Type != HSA_QUEUE_TYPE_COOPERATIVE, "the agent has no such queues",
            HSA_STATUS_ERROR_INVALID_QUEUE_CREATION);
    require(Size >= MinRingPackets, "the size is below QUEUE_MIN_SIZE");
    require(Size <= C.D.Traits.maxRingPackets(), "the size is above QUEUE_MAX_SIZE",
            HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    require(std::ranges::count_if(C.D.Queues, [&](const Queue *Q) { return &Q->Gpu == &Gpu; }) <
                C.D.Traits.maxQueues(),
            "the GPU has no queue left", HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    std::shared_ptr<Allocation> Ring =
        C.D.Memory.allocate(MemoryKind::Pinned, Size * sizeof(Packet), Gpu);
    require(Ring != nullptr, "the host is out of memory", HSA_STATUS_ERROR_OUT_OF_RESOURCES);

    Queue &Q = C.D.AllQueuesEver.emplace_back(Queue{{}, Gpu, OnError, Data, std::move(Ring)});
    Q.Claimants.resize(Size);
    for (uint32_t Index = 0; Index < Size; ++Index)
      resetSlot(Q.slot(Index));
    Q.Dead = Gpu.Halted;
    Q.Public.type = Type;
    Q.Public.features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH;
    Q.Public.base_address = Q.Ring->Data.get();
    Q.Public.doorbell_signal = C.D.Signals.add(std::make_shared<Signal>(Signal{0, false, &Q}));
    Q.Public.size = Size;
    Q.Public.id = nextNumber(Numbered::Stream);
    C.D.Queues.push_back(&Q);
    ++C.D.Slow.QueuesMade;
    *Result = &Q.Public;
  });
}

hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t *Public, int Enables) {
  return enter(__func__, [&](Call &C) {
    Queue &Q = queue(C, Public);
    if (Q.WriteIndex && Q.IsTimed != (Enables != 0))
      return C.breach("H44", "the queue is in use, so the hardware may never see the change");
    Q.IsTimed = Enables;
  });
}

hsa_status_t hsa_queue_destroy(hsa_queue_t *Public) {
  return enter(__func__, [&](Call &C) {
    Queue &Q = queue(C, Public);
    if (!Q.Dead && (Q.ReadIndex < Q.WriteIndex || !Q.Running.empty() || !Q.Dispatches.observed()))
      C.breach("H34", "nothing has waited for the queue's packets");
    else if (!Q.Dead)
      for (uint64_t Index = 0; Index < std::min(Q.WriteIndex, Q.size()); ++Index)
        checkSlotIsUntouched(Q, Index);
    C.D.destroy(Q);
  });
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t *Q) {
  return loadReadIndex(__func__, Q);
}

uint64_t hsa_queue_load_read_index_relaxed(const hsa_queue_t *Q) {
  return loadReadIndex(__func__, Q);
}

#define FERRY_WRITE_INDEX_LOAD(Order)                                                              \
  uint64_t hsa_queue_load_write_index_##Order(const hsa_queue_t *Public) {                         \
    return enterOrDie(__func__, [&](Call &C) { return queue(C, Public).WriteIndex; });             \
  }
FERRY_WRITE_INDEX_LOAD(relaxed)
FERRY_WRITE_INDEX_LOAD(scacquire)

#define FERRY_WRITE_INDEX_STORE(Order)                                                             \
  void hsa_queue_store_write_index_##Order(const hsa_queue_t *Public, uint64_t New) {              \
    enterOrDie(__func__, [&](Call &C) { return claim(C, queue(C, Public), New, false); });         \
  }
FERRY_WRITE_INDEX_STORE(relaxed)
FERRY_WRITE_INDEX_STORE(screlease)

#define FERRY_WRITE_INDEX_CLAIMS(Order)                                                            \
  uint64_t hsa_queue_add_write_index_##Order(const hsa_queue_t *Public, uint64_t Count) {          \
    return enterOrDie(__func__, [&](Call &C) {                                                     \
      Queue &Q = queue(C, Public);                                                                 \
      return claim(C, Q, Q.WriteIndex + Count, true);                                              \
    });                                                                                            \
  }                                                                                                \
  uint64_t hsa_queue_cas_write_index_##Order(const hsa_queue_t *Public, uint64_t Expected,         \
                                             uint64_t New) {                                       \
    return enterOrDie(__func__, [&](Call &C) {                                                     \
      Queue &Q = queue(C, Public);                                                                 \
      return Q.WriteIndex == Expected ? claim(C, Q, New, true) : Q.WriteIndex;                     \
    });                                                                                            \
  }
FERRY_WRITE_INDEX_CLAIMS(relaxed)
FERRY_WRITE_INDEX_CLAIMS(screlease)
FERRY_WRITE_INDEX_CLAIMS(scacquire)
FERRY_WRITE_INDEX_CLAIMS(scacq_screl)
