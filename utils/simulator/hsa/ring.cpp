#include "utils/simulator/hsa/ring.h"

#include "utils/simulator/engine/settings.h"
#include "utils/simulator/hsa/dispatch.h"
#include "utils/simulator/hsa/driver.h"

namespace ferry::sim::hsa {
namespace {

constexpr uint32_t JunkWord = JunkByte * 0x01010101U;
constexpr uint32_t InvalidHeader = (JunkWord & 0xffff0000) | HSA_PACKET_TYPE_INVALID;
constexpr Status BadFormat = HSA_STATUS_ERROR_INVALID_PACKET_FORMAT;

std::shared_ptr<Signal> signalOf(const Driver &D, const Task &T, hsa_signal_t Handle) {
  std::shared_ptr<Signal> S = D.Signals.find(Handle);
  if (S || !Handle.handle)
    return S;
  if (D.Signals.wasIssued(Handle))
    breach("H35", fmt::format("packet {} of queue {} names a signal that has been destroyed",
                              T.Index, T.Home->Public.id));
  throw Task::Rejection{0, fmt::format("{:#x} is not a signal", Handle.handle), Handle.handle};
}

void decode(Driver &D, Task &T) {
  const Packet &P = T.Contents;
  T.WaitsForEarlier = P.field(HSA_PACKET_HEADER_BARRIER, 1);
  T.Acquire = P.field(HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE, 2);
  T.Release = P.field(HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE, 2);
  if (std::max(T.Acquire, T.Release) > HSA_FENCE_SCOPE_SYSTEM || P.field(13, 3))
    throw Task::Rejection{BadFormat, "the header has a bad fence scope or a reserved bit"};
  switch (P.type()) {
  case HSA_PACKET_TYPE_KERNEL_DISPATCH:
    decodeDispatch(D, T);
    break;
  case HSA_PACKET_TYPE_BARRIER_AND:
  case HSA_PACKET_TYPE_BARRIER_OR:
    if (P.Barrier.reserved0 || P.Barrier.reserved1 || P.Barrier.reserved2)
      throw Task::Rejection{BadFormat, "a reserved field is not 0"};
    for (hsa_signal_t Handle : P.Barrier.dep_signal)
      if (std::shared_ptr<Signal> S = signalOf(D, T, Handle))
        T.Dependencies.push_back(std::move(S));
    T.What =
        P.type() == HSA_PACKET_TYPE_BARRIER_OR ? Task::Kind::BarrierOr : Task::Kind::BarrierAnd;
    break;
  default:
    throw Task::Rejection{BadFormat, fmt::format("a GPU takes no packet of type {}", P.type())};
  }
  T.Completion = signalOf(D, T, P.Dispatch.completion_signal);
}

/// The driver cannot see streams, so it goes by the threads that claimed the slots.
bool waitsForAnotherThread(const Queue &Q, const Task &T) {
  auto Holds = [&](const auto &Earlier) {
    return Earlier->Thread != T.Thread && (T.WaitsForEarlier || Earlier->isBarrier());
  };
  return std::ranges::any_of(Q.Running, Holds) ||
         std::any_of(Q.Waiting.rbegin(), Q.Waiting.rend(), Holds);
}

void fetch(Driver &D, Queue &Q) {
  auto T = std::make_shared<Task>(Task{Task::Kind::Dispatch, Q.Gpu});
  T->Home = &Q;
  T->Index = Q.Fetched++;
  T->Thread = Q.Claimants[T->Index % Q.size()];
  T->Contents = Q.slot(T->Index);
  try {
    decode(D, *T);
  } catch (const Task::Rejection &R) {
    T->Rejected = R;
    T->Dependencies.clear();
  }
  if (T->Kernel && !T->Rejected)
    recordDispatch(*T);
  D.Slow.CrossStreamWaits += Q.HasSeveralWriters && waitsForAnotherThread(Q, *T);
  D.Pending.submit(T);
}

} // namespace

void resetSlot(Packet &Slot) {
  std::fill(Slot.Words.begin() + 1, Slot.Words.end(), JunkWord);
  std::atomic_ref(Slot.Words[0]).store(InvalidHeader, std::memory_order_release);
}

void checkSlotIsUntouched(const Queue &Q, uint64_t Index) {
  Packet Fresh;
  resetSlot(Fresh);
  if (Q.slot(Index).Words != Fresh.Words)
    breach("H23", fmt::format("slot {} of queue {} was written after its packet had been "
                              "published, or without being claimed",
                              Index % Q.size(), Q.Public.id));
}

bool isPublished(const Queue &Q, uint64_t Index) {
  if (Index < Q.Fetched)
    return true;
  uint32_t Header = std::atomic_ref(Q.slot(Index).Words[0]).load(std::memory_order_acquire);
  return Index - Q.ReadIndex < Q.size() && (Header & 0xff) != HSA_PACKET_TYPE_INVALID;
}

void fetchPackets(Driver &D) {
  uint64_t Before = D.Pending.submitted();
  for (Queue *Q : D.Queues)
    while (!Q->Dead && Q->Fetched < (settings().Eager ? Q->WriteIndex : Q->Announced) &&
           isPublished(*Q, Q->Fetched))
      fetch(D, *Q);
  if (D.Pending.submitted() != Before)
    D.Pending.advance();
}

void consumePacket(Queue &Q, const Task &T) {
  Packet &Slot = Q.slot(T.Index);
  if (Slot.Words != T.Contents.Words) {
    if (Q.WriteIndex > T.Index + Q.size())
      breach("H22", fmt::format("packet {} of queue {} was overwritten before the read index had "
                                "passed it",
                                T.Index, Q.Public.id));
    else
      breach("H23", fmt::format("packet {} of queue {} changed after its header was published",
                                T.Index, Q.Public.id));
  }
  resetSlot(Slot);
  ++Q.ReadIndex;
}

} // namespace ferry::sim::hsa
