// Copies and fills.
#include "utils/simulator/check/device/host_side.h"
#include "utils/simulator/hsa/driver.h"

using namespace ferry::sim;
using namespace ferry::sim::hsa;

namespace {

Operand resolve(const Call &C, const void *Pointer, size_t Bytes, const char *Rule) {
  auto Address = reinterpret_cast<uint64_t>(Pointer);
  Operand O{C.D.bufferAt(Address), {Address, Address + Bytes}};
  if (O.Home ? O.Home->Memory->contains(Address, Bytes)
             : C.D.Memory.regionOf(Address) == AddressSpace::Region::Elsewhere)
    return O;
  std::string Reason =
      fmt::format("the range of {} bytes at {:#x} {}", Bytes, Address, C.D.Memory.explain(Address));
  C.breach(Rule, Reason);
  refuse(HSA_STATUS_ERROR_INVALID_ARGUMENT, Reason);
}

void checkReach(const Call &C, const Agent &A, const Operand &O) {
  if (!O.Home) {
    if (A.isGpu() && !A.ReachesPageableMemory)
      C.breach("H13", fmt::format("{:#x} is pageable memory; stage it, or lock it and use the "
                                  "address that the lock returns",
                                  O.Bytes.Begin));
  } else if (A.isGpu() ? !O.Home->Memory->admits(A) : !O.Home->isOnHost()) {
    C.breach("H13", fmt::format("{} has no access to {}",
                                A.isGpu() ? fmt::format("device {}", A.Device) : "the CPU",
                                O.Home->Memory->describe()));
  }
}

/// A blocking call follows only what the host has seen complete.
void beginBlockingAccess(const Call &C, const Operand &O, UseHistory::Kind How) {
  if (!O.Home)
    return;
  require(!O.Home->Owner.Halted, "a memory fault has stopped the GPU", HSA_STATUS_ERROR);
  if (O.Home->Memory->Uses.findConflict({{}, O.Bytes, How}, {}))
    C.breach("H18", fmt::format("nothing has waited for a copy that uses the same bytes of {}",
                                O.Home->Memory->describe()));
}

} // namespace

hsa_status_t hsa_amd_memory_async_copy(void *To, hsa_agent_t ToAgent, const void *From,
                                       hsa_agent_t FromAgent, size_t Bytes, uint32_t Count,
                                       const hsa_signal_t *Dependencies, hsa_signal_t Completion) {
  return enter(__func__, [&](Call &C) {
    require(To && From, "an address is null");
    require(!Count == !Dependencies, "the dependencies and their number disagree");
    Agent &Destination = C.agent(ToAgent), &Source = C.agent(FromAgent);
    auto T = std::make_shared<Task>(Task{Task::Kind::Copy, Source.isGpu() ? Source : Destination});
    for (hsa_signal_t Handle : std::span(Dependencies, Count))
      T->Dependencies.push_back(C.signal(Handle));
    T->Completion = C.signal(Completion);
    if (!Bytes)
      return;
    T->To = resolve(C, To, Bytes, "H13");
    T->From = resolve(C, From, Bytes, "H13");
    if (T->To.Bytes.overlaps(T->From.Bytes))
      C.breach("H13", "the source and the destination overlap");
    // A CPU that is named beside a GPU only gives the direction.
    for (const Agent *A : {&Destination, &Source})
      if (A->isGpu() || !T->Runner.isGpu()) {
        checkReach(C, *A, T->To);
        checkReach(C, *A, T->From);
      }
    // ROCr chooses the engine by the agents that are named, wherever the memory is.
    C.D.Slow.MisdirectedCopies +=
        (Destination.isGpu() && T->To.isOnHost()) || (Source.isGpu() && T->From.isOnHost());
    if (T->Runner.Halted)
      return;
    T->Fails = C.D.countCall(CopyPseudoCall).has_value();
    C.D.Pending.submit(T);
    C.advance();
  });
}

hsa_status_t hsa_memory_copy(void *To, const void *From, size_t Bytes) {
  return enter(__func__, [&](Call &C) {
    require(To && From, "an address is null");
    if (!Bytes)
      return;
    Operand Destination = resolve(C, To, Bytes, "H18"), Source = resolve(C, From, Bytes, "H18");
    if (Destination.Bytes.overlaps(Source.Bytes))
      C.breach("H18", "the source and the destination overlap");
    beginBlockingAccess(C, Source, UseHistory::Kind::Read);
    beginBlockingAccess(C, Destination, UseHistory::Kind::Write);
    ++C.D.Slow.BlockingCopies;
    C.D.Caches.copy(Destination, Source);
  });
}

hsa_status_t hsa_amd_memory_fill(void *To, uint32_t Value, size_t Count) {
  return enter(__func__, [&](Call &C) {
    auto Address = reinterpret_cast<uint64_t>(To);
    require(To && Address % sizeof(Value) == 0, "the address is null, or not aligned to 4");
    if (!Count)
      return;
    Operand O{C.D.bufferAt(Address), {Address, Address + Count * sizeof(Value)}};
    require(O.Home && Count <= SIZE_MAX / sizeof(Value) &&
                O.Home->Memory->contains(Address, O.size()),
            "the words do not lie within one allocation of the runtime's",
            HSA_STATUS_ERROR_INVALID_ALLOCATION);
    beginBlockingAccess(C, O, UseHistory::Kind::Write);
    ++C.D.Slow.BlockingCopies;
    std::fill_n(reinterpret_cast<uint32_t *>(O.data()), Count, Value);
    check::noteFill(O.data(), O.size());
    C.D.Caches.noteWrite(O);
  });
}

hsa_status_t hsa_amd_profiling_async_copy_enable(bool Enables) {
  return enter(__func__, [&](Call &C) { C.D.TimesCopies = Enables; });
}
