#include "utils/simulator/hsa/coherence.h"

#include "utils/simulator/check/device/host_side.h"
#include "utils/simulator/engine/report.h"

#include <fmt/format.h>

#include <cstring>

namespace ferry::sim::hsa {
namespace {

/// Passes to \p To, and to \p Clean, the bytes in which \p From differs from \p Clean.
void carryChanges(const std::byte *From, std::vector<std::byte> &Clean, std::byte *To) {
  constexpr size_t Stride = 256;
  for (size_t Begin = 0; Begin < Clean.size(); Begin += Stride) {
    size_t End = std::min(Begin + Stride, Clean.size());
    if (std::memcmp(From + Begin, &Clean[Begin], End - Begin) != 0)
      for (size_t I = Begin; I < End; ++I)
        if (std::byte New = From[I]; New != Clean[I])
          To[I] = Clean[I] = New;
  }
}

void reportStaleRead(const Task &T, uint64_t Address) {
  breach("H17", fmt::format("kernel '{}' uses {:#x}, which a copy wrote, but no packet has "
                            "acquired at system scope since",
                            T.Kernel->Kernel->Name, Address));
}

} // namespace

void Coherence::packetStarts(Task &T) {
  Cache &Own = Caches[&T.Runner];
  T.StartedAt = ++Now;
  if (T.Acquire >= HSA_FENCE_SCOPE_AGENT)
    Own.AgentAcquire = Now;
  if (T.Acquire == HSA_FENCE_SCOPE_SYSTEM) {
    Own.SystemAcquire = Now;
    Own.Unacquired.clear();
  }
  // An allocation may be a client's pool, so only the arguments tell which part the kernel uses.
  for (uint64_t Word : T.Words)
    if (auto After = Own.Unacquired.upper_bound(Word);
        After != Own.Unacquired.begin() && Word < std::prev(After)->second)
      reportStaleRead(T, Word);
}

void Coherence::kernelAccesses(Task &T, const std::shared_ptr<Buffer> &B, bool Writes) {
  if (Writes && !std::ranges::count(T.Written, B))
    T.Written.push_back(B);
  if (!B->isCoarse())
    return;
  if (B->isOnHost())
    accessCoarseHostMemory(T, B, Writes);
  else
    accessDeviceMemory(T, B, Writes);
}

void Coherence::accessDeviceMemory(const Task &T, const std::shared_ptr<Buffer> &B, bool Writes) {
  Cache &Own = Caches[&T.Runner];
  const Allocation &A = *B->Memory;
  if (auto Copied = Own.Unacquired.find(A.Base); T.Acquire != HSA_FENCE_SCOPE_SYSTEM &&
                                                 Copied != Own.Unacquired.end() &&
                                                 Copied->second == A.range().End)
    reportStaleRead(T, A.Base);
  if (!B->Clean.empty() && !Own.Dirty.contains(B) &&
      std::memcmp(B->Clean.data(), B->Contents.get(), A.Size) != 0)
    breach("H27", fmt::format("kernel '{}' uses {}, which another GPU wrote and has not released "
                              "at system scope",
                              T.Kernel->Kernel->Name, A.describe()));
  if (B->LastWriter && B->WrittenAt < T.StartedAt) {
    bool FromPeer = B->LastWriter != &T.Runner;
    if (Caches[B->LastWriter].AgentRelease < B->WrittenAt ||
        (FromPeer ? Own.SystemAcquire : Own.AgentAcquire) < B->WrittenAt)
      breach("H27",
             fmt::format("kernel '{}' uses {}, which an earlier kernel wrote, but no "
                         "release and acquire at {} scope lie between them",
                         T.Kernel->Kernel->Name, A.describe(), FromPeer ? "system" : "agent"));
  }
  if (Writes && T.Release != HSA_FENCE_SCOPE_SYSTEM && B->Clean.empty()) {
    B->Clean.assign(B->Contents.get(), B->Contents.get() + A.Size);
    Own.Dirty.insert(B);
  }
}

void Coherence::accessCoarseHostMemory(const Task &T, const std::shared_ptr<Buffer> &B,
                                       bool Writes) {
  Cache &Own = Caches[&T.Runner];
  Allocation &A = *B->Memory;
  if (B->Clean.empty()) {
    B->Clean.assign(B->Contents.get(), B->Contents.get() + A.Size);
    // Atomics need the alignment that they have at the device's address.
    auto Private = std::make_shared<std::vector<std::byte>>(A.Size + 16);
    A.Data = {Private, Private->data() + A.Base % 16};
    std::memcpy(A.Data.get(), B->Clean.data(), A.Size);
    B->CachedAt = Now;
  } else if (B->CachedAt < Own.SystemAcquire) {
    carryChanges(B->Contents.get(), B->Clean, A.Data.get());
    B->CachedAt = Now;
  }
  if (Writes)
    Own.Dirty.insert(B);
}

void Coherence::releaseToSystem(Cache &Own) {
  Own.SystemRelease = Now;
  if (Own.Dirty.empty())
    return;
  for (const std::shared_ptr<Buffer> &B : std::exchange(Own.Dirty, {}))
    if (B->isOnHost())
      carryChanges(B->Memory->Data.get(), B->Clean, B->Contents.get());
    else
      B->Clean.clear();
  // Kernels that are still running have to announce their next write.
  Memory.invalidateTranslations();
}

void Coherence::packetEnds(Task &T) {
  Cache &Own = Caches[&T.Runner];
  ++Now;
  for (const std::shared_ptr<Buffer> &B : T.Written) {
    B->LastWriter = &T.Runner;
    B->WrittenAt = Now;
    auto PointsIntoIt = [&](uint64_t Word) { return B->Memory->contains(Word, 1); };
    if (B->isOnHost() && T.Completion && T.Release != HSA_FENCE_SCOPE_SYSTEM &&
        std::ranges::any_of(T.Words, PointsIntoIt)) {
      T.Completion->UnreleasedOn = &T.Runner;
      T.Completion->UnreleasedAt = Now;
    }
  }
  if (T.Release >= HSA_FENCE_SCOPE_AGENT)
    Own.AgentRelease = Now;
  if (T.Release == HSA_FENCE_SCOPE_SYSTEM)
    releaseToSystem(Own);
}

void Coherence::hostAcquires(Signal &S) {
  if (const Agent *Gpu = std::exchange(S.UnreleasedOn, nullptr);
      Gpu && Caches[Gpu].SystemRelease < S.UnreleasedAt)
    breach("H27", "the host has waited for a kernel that wrote host memory, but no packet has "
                  "released at system scope since");
}

void Coherence::copy(const Operand &To, const Operand &From) {
  const std::byte *Source = From.data();
  if (const Buffer *B = From.Home.get(); B && !B->isOnHost() && !B->Clean.empty()) {
    Source = &B->Clean[From.Bytes.Begin - B->Memory->Base];
    if (std::memcmp(Source, From.data(), From.size()) != 0)
      breach("H17", fmt::format("a copy reads bytes of {} that a kernel wrote, but no packet has "
                                "released at system scope since",
                                B->Memory->describe()));
  }
  check::noteCopy(To.Home ? To.Home->Memory.get() : nullptr, To.data(), From.data(), To.size());
  std::memmove(To.data(), Source, To.size());
  noteWrite(To);
}

void Coherence::noteWrite(const Operand &To) {
  Buffer *B = To.Home.get();
  if (!B || B->isOnHost() || !B->isCoarse())
    return;
  if (!B->Clean.empty())
    std::memcpy(&B->Clean[To.Bytes.Begin - B->Memory->Base], To.data(), To.size());
  uint64_t &End = Caches[&B->Owner].Unacquired[To.Bytes.Begin];
  End = std::max(End, To.Bytes.End);
}

void Coherence::forget(const std::shared_ptr<Buffer> &B) {
  for (auto &[Gpu, Own] : Caches) {
    Own.Dirty.erase(B);
    Own.Unacquired.erase(Own.Unacquired.lower_bound(B->Memory->Base),
                         Own.Unacquired.lower_bound(B->Memory->range().End));
  }
}

} // namespace ferry::sim::hsa
