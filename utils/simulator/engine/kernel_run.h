#pragma once

#include "utils/simulator/engine/block.h"
#include "utils/simulator/engine/memory.h"
#include "utils/simulator/engine/random.h"

#include <cstring>

namespace llvm {
class Function;
} // namespace llvm

namespace ferry::sim {

class Program;

/// Runs one GPU thread of a kernel, given the address of the launch's arguments.
using KernelEntry = void (*)(const std::byte *Arguments);

struct KernelCode {
  KernelEntry Entry = nullptr;
  /// What each thread keeps while it is parked; see parking.h.
  uint32_t ParkedBytes = 0;
};

/// What a driver asks to be run.
struct Launch {
  uint64_t Id = 0;
  std::string Name;
  /// Null for a library's call.
  std::shared_ptr<const Program> Code;
  /// If Entry is null, it is compiled from this when the launch starts.
  llvm::Function *Start = nullptr;
  KernelEntry Entry = nullptr;
  /// What an Entry of the driver's own needs for as long as it runs.
  std::shared_ptr<const void> Closure;
  std::vector<std::byte> Parameters;
  /// Where the arguments are, if the dialect keeps them in memory. Parameters is then the dialect's
  /// own, and the kernel may read it at its host address.
  std::optional<uint64_t> ArgumentAddress;
  Dim3 Grid{}, BlockSize{};
  Dim3 Remainder{}; ///< Unless 0, the size of the last block along that axis.
  uint32_t WarpSize = 0;
  uint32_t SharedBytes = 0; ///< All of the program's variables, then the dynamic part.
  uint32_t DynamicSharedBytes = 0;
  uint32_t StackBytes = 0;
  bool StackIsStatic = false; ///< The compiler has proved that StackBytes is enough.
  uint32_t MaxResidentBlocks = 1;
  /// The machine code loses track of lanes that are in different functions; see Block::noteRetry.
  bool LosesLanesAcrossCalls = false;
  /// The scheduler sets it, if checking is on.
  std::shared_ptr<const LaunchMonitor> Check;
};

std::string describeLaunch(const Launch &What, int Device);
/// A number, or three if \p Extent has more than one dimension.
std::string describePosition(const Dim3 &Extent, uint64_t Index);

/// One launch while it executes: a few resident blocks, whose threads take turns in an order that
/// depends only on the seed. Guarded by the scheduler's lock.
class KernelRun {
public:
  enum class Outcome {
    Progressed,
    Quiet,   ///< Nothing changed yet, but nobody polled.
    Stalled, ///< Threads polled, and nothing changed.
    Ended,   ///< See fault().
  };

  struct Access {
    uint64_t Address;
    bool Writes;
  };

  /// \p Before is the work that is ordered before this launch, whose own ticket is \p Self.
  KernelRun(Launch What, AddressSpace &Memory, Domain &Home, Ticket Self, Clock Before);

  Outcome runSlice(uint32_t Turns);
  /// Consecutive stalled slices with every block resident that the device can hold.
  uint32_t stalls() const { return Stalls; }
  std::string describe() const;
  /// A breach if the global \p Address is in fine-grained memory.
  void checkCoarse(const Site &At, uint64_t Address) const;
  std::string describeThreads() const;

  const Launch &launch() const { return What; }
  const std::optional<Fault> &fault() const { return Failure; }
  /// Set if the fault is that of a bad address.
  const std::optional<Access> &faultedAccess() const { return FaultedAccess; }
  AddressSpace &memory() const { return Memory; }
  Domain &domain() const { return Home; }

  // The rest serves the threads of this launch.
  Random &dice() { return Dice; }
  uint32_t fiberBytes() const { return FiberBytes; }
  uint32_t parkedBytes() const { return ParkedBytes; }
  void setFault(Fault F) { Failure = std::move(F); }
  void setFaultedAccess(Access A) { FaultedAccess = A; }
  void noteProgress() { Progressed = true; }
  bool hasProgressed() const { return Progressed; }
  void notePoll() { Polled = true; }

  /// The global memory around an access. Faults if this launch may not make it.
  const Window &windowFor(const Site &At, uint64_t Address, uint64_t Bytes, bool Writes) {
    const Window &W = Windows[At.WindowHint];
    if (W.serves(Address, Bytes, Writes)) [[likely]]
      return W;
    return findWindow(At, Address, Bytes, Writes);
  }

  void dropStaleTranslations();

  /// A write is progress only if it changes memory, which shows once it has been carried out.
  void noteWrite(const std::byte *Where, uint64_t Bytes) {
    if (!Progressed) [[unlikely]]
      watchWrite(Where, Bytes);
  }
  void settleWrite() {
    if (Watched && std::memcmp(Watched, OldBytes.data(), WatchedBytes) != 0)
      Progressed = true;
    Watched = nullptr;
  }

  /// Empty unless counting is on.
  LaunchCounts Counted;

private:
  [[gnu::noinline]] const Window &findWindow(const Site &At, uint64_t Address, uint64_t Bytes,
                                             bool Writes);
  Window openWindow(const Site &At, uint64_t Address, uint64_t Bytes, bool Writes);
  [[gnu::noinline]] void watchWrite(const std::byte *Where, uint64_t Bytes);
  void admitBlocks();

  Launch What;
  AddressSpace &Memory;
  Domain &Home;
  const Ticket Self;
  const Clock Before;
  Random Dice;
  std::optional<Fault> Failure;
  std::optional<Access> FaultedAccess;
  uint32_t FiberBytes, ParkedBytes = 0;

  std::vector<std::unique_ptr<Block>> Resident;
  uint32_t Residency;
  uint32_t CurrentBlock = 0, TurnsLeftInBlock = 0;
  /// Blocks start in the order NextBlock, NextBlock + BlockStride, ... modulo their number.
  uint64_t BlocksLeft, NextBlock, BlockStride;

  bool Progressed = false, Polled = false;
  uint32_t Stalls = 0;
  const std::byte *Watched = nullptr;
  uint32_t WatchedBytes = 0;
  std::array<std::byte, 16> OldBytes{};

  std::array<Window, 16> Windows;
  /// That of an access which the checker has let pass.
  Window Stray;
  uint8_t NextWindow = 0;
  uint64_t WindowEpoch = 0;
};

} // namespace ferry::sim
