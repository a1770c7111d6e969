#include "utils/simulator/engine/kernel_run.h"

#include "utils/simulator/engine/host_memory.h"
#include "utils/simulator/engine/program.h"
#include "utils/simulator/engine/report.h"
#include "utils/simulator/engine/services.h"
#include "utils/simulator/engine/settings.h"

#include <fmt/format.h>

#include <bit>
#include <numeric>
#include <unistd.h>

namespace ferry::sim {
namespace {

/// Enough to interleave. More blocks are admitted only if these wait for others.
constexpr uint32_t InitialResidency = 4;
constexpr uint32_t StallsBeforeAdmitting = 8;

/// Host frames are many times as large as a GPU's. Only the pages in use cost memory.
uint32_t fiberBytesFor(uint32_t GpuStackBytes) {
  return std::bit_ceil(std::clamp<uint64_t>(uint64_t{GpuStackBytes} * 64, 512 << 10, 16 << 20));
}

} // namespace

KernelRun::KernelRun(Launch L, AddressSpace &Memory, Domain &Home, Ticket Own, Clock Before)
    : What(std::move(L)), Memory(Memory), Home(Home), Self(std::move(Own)),
      Before(std::move(Before)), Dice(settings().Seed, Self.Number),
      FiberBytes(fiberBytesFor(What.StackBytes)),
      Residency(std::min(InitialResidency, What.MaxResidentBlocks)), BlocksLeft(volume(What.Grid)),
      NextBlock(Dice.next() % BlocksLeft), BlockStride(Dice.next() % BlocksLeft) {
  while (std::gcd(BlockStride, BlocksLeft) != 1)
    ++BlockStride;
  std::string Error;
  if (!What.Entry) {
    const KernelCode Code = What.Code->codeOf(*What.Start, Error);
    What.Entry = Code.Entry;
    ParkedBytes = Code.ParkedBytes;
  }
  if (!What.Entry)
    Failure = {FaultKind::Unsupported, fmt::format("{}: {}", describe(), Error)};
}

void KernelRun::admitBlocks() {
  for (; BlocksLeft && Resident.size() < Residency; --BlocksLeft) {
    Resident.push_back(std::make_unique<Block>(*this, NextBlock));
    NextBlock = (NextBlock + BlockStride) % volume(What.Grid);
  }
}

void KernelRun::dropStaleTranslations() {
  if (std::exchange(WindowEpoch, Memory.epoch()) != Memory.epoch())
    Windows.fill({});
  forgetShortcuts();
}

KernelRun::Outcome KernelRun::runSlice(uint32_t Turns) {
  if (Failure)
    return Outcome::Ended;
  dropStaleTranslations();
  Progressed = Polled = false;
  admitBlocks();
  while (Turns) {
    if (!TurnsLeftInBlock) {
      CurrentBlock = Dice.below(Resident.size());
      TurnsLeftInBlock = 1 + Dice.skewed(128, 4);
    }
    Block &B = *Resident[CurrentBlock];
    uint32_t Offered = std::min(Turns, TurnsLeftInBlock);
    uint32_t Taken = Offered - B.run(Offered);
    Turns -= Taken;
    TurnsLeftInBlock -= Taken;
    if (!Failure && B.deadlocked())
      Failure = {FaultKind::Deadlock,
                 fmt::format("deadlock in {}: {}", describe(), B.describeThreads())};
    if (Failure)
      return Outcome::Ended;
    if (B.finished()) {
      Resident.erase(Resident.begin() + CurrentBlock);
      admitBlocks();
      if (Resident.empty())
        return Outcome::Ended;
      TurnsLeftInBlock = 0;
    }
  }

  if (Progressed) {
    Stalls = 0;
    return Outcome::Progressed;
  }
  if (!Polled)
    return Outcome::Quiet;
  if (++Stalls == StallsBeforeAdmitting && BlocksLeft && Residency < What.MaxResidentBlocks) {
    Residency = std::min(2 * Residency, What.MaxResidentBlocks);
    Stalls = 0;
  }
  return Outcome::Stalled;
}

std::string describeLaunch(const Launch &What, int Device) {
  return What.Code ? fmt::format("kernel '{}' on device {}", What.Name, Device)
                   : fmt::format("{} on device {}", What.Name, Device);
}

std::string describePosition(const Dim3 &Extent, uint64_t Index) {
  return volume(Extent) == Extent[0]
             ? std::to_string(Index)
             : fmt::format("({})", fmt::join(positionIn(Extent, Index), ","));
}

std::string KernelRun::describe() const { return describeLaunch(What, Home.Device); }

std::string KernelRun::describeThreads() const {
  std::string Text = Resident.front()->describeThreads();
  if (BlocksLeft)
    Text += fmt::format("; {} blocks cannot start until resident ones end", BlocksLeft);
  return Text;
}

void KernelRun::watchWrite(const std::byte *Where, uint64_t Bytes) {
  settleWrite();
  if (Bytes > OldBytes.size())
    Progressed = true;
  if (Progressed)
    return;
  Watched = Where;
  WatchedBytes = Bytes;
  std::memcpy(OldBytes.data(), Where, Bytes);
}

const Window &KernelRun::findWindow(const Site &At, uint64_t Address, uint64_t Bytes, bool Writes) {
  auto *Found = std::find_if(Windows.begin(), Windows.end(),
                             [&](const Window &W) { return W.serves(Address, Bytes, Writes); });
  if (Found == Windows.end()) {
    const Window Opened = openWindow(At, Address, Bytes, Writes);
    if (Opened.Data == StrayBytes.data())
      return Stray = Opened;
    Found = &Windows[NextWindow++ % Windows.size()];
    *Found = Opened;
  }
  At.WindowHint = Found - Windows.begin();
  return *Found;
}

void KernelRun::checkCoarse(const Site &At, uint64_t Address) const {
  // Pageable memory is fine-grained.
  if (const Allocation *A = Memory.find(Address).get(); !A || A->IsFineGrained)
    breach("H46", fmt::format("{}, at {}: an atomic that is marked as not for fine-grained memory "
                              "is used on {}, where it may do nothing; build with ferry-cc",
                              describe(), At.describe(), A ? A->describe() : "the host's memory"));
}

Window KernelRun::openWindow(const Site &At, uint64_t Address, uint64_t Bytes, bool Writes) {
  auto *Own = const_cast<std::byte *>(What.Parameters.data());
  if (Window Parameters{reinterpret_cast<uint64_t>(Own), What.Parameters.size(), Own, false};
      What.ArgumentAddress && Parameters.serves(Address, Bytes, Writes))
    return Parameters;
  // A faulting fiber is never unwound, so it must not hold a reference.
  Allocation *A = Memory.find(Address).get();
  if (!A && Home.ReachesPageableMemory &&
      hostAccessTo(Address, Bytes) >= (Writes ? HostAccess::ReadWrite : HostAccess::Read)) {
    uint64_t PageMask = getpagesize() - 1;
    uint64_t Base = Address & ~PageMask, End = (Address + Bytes + PageMask) & ~PageMask;
    return {Base, End - Base, reinterpret_cast<std::byte *>(Base), Writes};
  }
  if (!A || Address < A->Usable.Begin || Address > A->Usable.End ||
      Bytes > A->Usable.End - Address) {
    // Nothing that a kernel does with a wild pointer, or after a lost atomic, is worth checking.
    if (!What.Check || Bytes != At.Size || Bytes > StrayBytes.size() || At.Polls ||
        Memory.regionOf(Address) == AddressSpace::Region::Elsewhere)
      raiseAccessFault(At, Address, Bytes, Writes, Memory.explain(Address));
    passAccessFault(At, Address, Writes);
    StrayBytes = {};
    return {Address, Bytes, StrayBytes.data()};
  }
  if (A->Alias)
    raiseAccessFault(
        At, Address, Bytes, Writes,
        fmt::format("is the host's address of {}; the device has another", A->describe()));
  if (!A->admits(Home))
    raiseAccessFault(
        At, Address, Bytes, Writes,
        A->Guests ? fmt::format("is in {}, to which this device has no access", A->describe())
                  : fmt::format("is in {}, which belongs to another context (on device {})",
                                A->describe(), A->Owner->Device));
  if (Writes && A->ReadOnly)
    raiseAccessFault(At, Address, Bytes, Writes,
                     fmt::format("is in {}, which is read-only", A->describe()));
  if (A->OnKernelTouch)
    A->OnKernelTouch(Self, Before);
  if (A->OnKernelAccess)
    A->OnKernelAccess(Self, Writes);
  A->Uses.add({Self, A->range(), UseHistory::Kind::Kernel});
  if (Writes)
    A->voidSeals(A->range());
  // The first write to memory that may be sealed or is watched has to come through here.
  bool Guarded =
      A->Kind == MemoryKind::Pinned || A->Kind == MemoryKind::Registered || A->OnKernelAccess;
  return {A->Usable.Begin, A->Usable.End - A->Usable.Begin, A->at(A->Usable.Begin),
          !A->ReadOnly && (Writes || !Guarded)};
}

} // namespace ferry::sim
