// The threads of one resident block, and how they wait for one another.
// All of it is guarded by the scheduler's lock, so one GPU thread runs at a time.
#pragma once

#include "utils/simulator/engine/async_copies.h"
#include "utils/simulator/engine/dim3.h"
#include "utils/simulator/engine/fiber.h"
#include "utils/simulator/engine/monitor.h"
#include "utils/simulator/engine/places.h"
#include "utils/simulator/engine/shared_views.h"
#include "utils/simulator/engine/site.h"
#include "utils/simulator/engine/warp_replay.h"

#include <array>
#include <bit>
#include <compare>
#include <memory>
#include <span>
#include <vector>

namespace ferry::sim {

class Block;
class KernelRun;
struct GpuThread;

using LaneMask = uint64_t;

/// A pointer to a thread's locals or a block's shared memory holds its owner's tag above a 32-bit
/// offset. Tags are not reused for half a billion owners, so a foreign pointer never passes, even
/// after its owner has ended.
inline constexpr unsigned TagKindShift = 29;
inline TagKind tagKindOf(uint64_t Address) {
  uint64_t Kind = Address >> (32 + TagKindShift);
  return Kind <= static_cast<uint64_t>(TagKind::Shared) ? static_cast<TagKind>(Kind)
                                                        : TagKind::None;
}

/// Sets Result for each of \p Lanes, from their Operand and Selector. \p Warp starts at lane 0.
using WarpOperation = void (*)(std::span<GpuThread> Warp, LaneMask Lanes);

/// Where and why a thread waits.
struct Waiting {
  enum class State : uint8_t { Ready, AtBarrier, AtWarpOperation, Converging, Masked, Exited };

  const Site *At = nullptr; ///< Where it last waited or polled.
  WarpOperation Operation = nullptr;
  LaneMask Partners = 0;
  uint32_t ParkedAt = 0; ///< Where its code goes on, or 0; see parking.h.
  uint16_t Selector = 0;
  State Now = State::Ready;
  bool WantsBarrier = false; ///< In lock-step.
};

struct alignas(64) GpuThread : Waiting {
  uint64_t Result = 0;
  /// Its last atomic or volatile access since it last waited, for Block::noteRetry.
  const Site *PolledAt = nullptr;
  Block *Team = nullptr;
  std::byte *Saved = nullptr; ///< Its values while it is parked.
  Fiber Stack;
  uint32_t Index = 0; ///< In its block.
  uint32_t LocalTag = 0;
  uint32_t LocalBytes = 0;
  uint32_t FixedLocalBytes = 0; ///< The part of LocalBytes that is not from dynamic allocas.
  uint32_t GpuStackBytes = 0;   ///< The frames that a GPU would hold now.
  int32_t Budget = 0;           ///< Operations left in this turn.
  uint32_t WorkSincePoll = 0;
  bool Polled = false; ///< In this turn.
  bool Wrote = false;  ///< Since it last closed a loop that has no state of its own.
  bool PolledInThisIteration = false;
  bool IsVoting = false; ///< Its warp operation tells it which lanes took part.
  uint64_t Operand = 0;

  /// In lock-step, lane 0 holds those of its whole wave.
  AsyncCopies Copies;

  /// In lock-step: the steps of the calls that it is in, the outermost first.
  std::vector<uint32_t> CallSteps;

  /// The calls that it is in. Only the checker keeps this.
  uint32_t CallerPlace = 0;

  uint32_t placeOf(const Site &At) const {
    if (!CallerPlace)
      return At.Place;
    if (std::exchange(At.LastCaller, CallerPlace) != CallerPlace)
      At.LastPlace = placeWithin(At.Place, CallerPlace);
    return At.LastPlace;
  }

  /// Which of two lanes that have stopped at a step is further along.
  std::strong_ordering compareProgress(const GpuThread &Other) const {
    for (size_t Depth = 0;; ++Depth) {
      bool InCall = Depth < CallSteps.size(), OtherInCall = Depth < Other.CallSteps.size();
      uint32_t Own = InCall ? CallSteps[Depth] : At->Step;
      uint32_t Others = OtherInCall ? Other.CallSteps[Depth] : Other.At->Step;
      if (Own != Others || !InCall)
        return Own <=> Others;
    }
  }
};

struct BarrierRequest {
  uint32_t Id = 0;
  uint32_t Threads = 0; ///< A multiple of the warp size; 0 means the whole block.
  bool Aligned = false; ///< The whole warp must come from one instruction.
  bool Waits = true;    ///< False only announces the arrival.
  bool Vote = false;
};

struct BarrierResult {
  uint32_t Threads, Votes;
};

class Block {
public:
  static constexpr uint32_t BarrierCount = 16;

  Block(KernelRun &Run, uint64_t Index);

  /// Gives up to \p Turns turns to ready threads, and returns how many are left over. A turn lasts
  /// until the thread waits, exits or has used up its budget.
  uint32_t run(uint32_t Turns);
  bool finished() const { return LiveWarps == 0; }
  bool deadlocked() const { return !ReadyWarps && !finished(); }
  /// Lists where the threads are, for a report.
  std::string describeThreads() const;

  // The running thread calls these, and they return once it may go on, or at once if it parks.
  void yield(GpuThread &T);
  [[noreturn]] void exit(GpuThread &T);
  BarrierResult barrier(GpuThread &T, const Site &At, const BarrierRequest &Request);
  /// Waits for the live lanes among \p Partners to ask for the same operation.
  uint64_t warpOperation(GpuThread &T, const Site &At, WarpOperation Operation, LaneMask Partners,
                         uint64_t Operand = 0, uint32_t Selector = 0);
  /// The lanes that reach \p At together, once the rest of the warp waits, spins or has exited.
  LaneMask activeLanes(GpuThread &T, const Site &At);

  /// In lock-step: waits until no lane of the wave is at an earlier step. The lanes at this one are
  /// then the active ones, and \p Operation is applied to them.
  uint64_t step(GpuThread &T, const Site &At, WarpOperation Operation = nullptr,
                uint64_t Operand = 0, uint32_t Selector = 0);
  /// In lock-step: the block's one barrier, at which the active lanes stand for their whole wave.
  void waveBarrier(GpuThread &T, const Site &At);

  /// \p T goes round a polling loop again. Lanes that left the same loop and wait for it in another
  /// function stop waiting: a vote completes without it, and anything else is a fault.
  void noteRetry(GpuThread &T, const Site &Loop);

  /// Only if counting is on.
  void count(const GpuThread &T, const WarpReplay::Event &Passed) {
    Replays[warpOf(T)].note(laneOf(T), Passed);
  }

  /// The part of shared memory that a pointer with the value \p Address may reach.
  Window sharedWindow(uint64_t Address) const {
    return Views.windowAt(uint64_t{SharedTag} << 32, Address);
  }
  std::span<const GpuThread> threads() const { return Threads; }

  uint32_t laneOf(const GpuThread &T) const { return T.Index & (WarpSize - 1); }
  uint32_t warpOf(const GpuThread &T) const { return T.Index >> WarpShift; }

  KernelRun &Run;
  const uint64_t Index;
  const Dim3 Position, Size;
  const uint32_t SharedTag;
  std::vector<std::byte> Shared;
  SharedViews Views;
  /// Null unless the launch is checked.
  std::unique_ptr<TeamMonitor> Check;

private:
  struct Warp {
    LaneMask Live = 0, Ready = 0, AtOperation = 0, Converging = 0;
    uint32_t PollsWhileConverging = 0;

    // For lock-step.
    std::vector<LaneMask> Stopped; ///< The lanes at each step, with the earliest step last.
    LaneMask AtBarrier = 0, AtLastBarrier = 0;
    bool Polled = false; ///< Since its last step.
  };
  /// Hardware counts warps: one arrives when all its live lanes have.
  struct Barrier {
    struct Arrival {
      LaneMask Lanes = 0;
      const Site *At = nullptr;
      BarrierRequest Request;
      uint32_t Votes = 0;
    };
    std::vector<Arrival> Warps;
    uint64_t ArrivedWarps = 0, WaitingWarps = 0;
    uint32_t Threads = 0;
    BarrierResult Tally{};
  };

  [[noreturn]] static void runThreads();
  Fiber &stackOf(GpuThread &T);
  GpuThread &chooseThread();
  GpuThread &beginTurn();
  GpuThread *passTurnOn(GpuThread &T, const Warp &W);
  void endTurn(GpuThread &T);
  std::span<GpuThread> lanesOf(uint32_t WarpIndex);
  /// Gives the lanes that wait now: \p T, and those of \p Eligible that were about to do the same.
  LaneMask wait(GpuThread &T, const Site &At, GpuThread::State Why,
                LaneMask Eligible = ~LaneMask{0});
  void parkOrYield(GpuThread &T, const Site &At) {
    if (!At.Parks)
      yield(T);
  }
  void wake(uint32_t WarpIndex, LaneMask Lanes);
  void retire(GpuThread &T);
  void noteWarpArrival(Barrier &B, uint32_t WarpIndex);
  void releaseIfComplete(Barrier &B);
  void completeIfGathered(uint32_t WarpIndex, const GpuThread &Member);
  void operate(uint32_t WarpIndex, LaneMask Lanes, WarpOperation Operation);
  void releaseConverged(uint32_t WarpIndex);
  void advanceWave(uint32_t WarpIndex);
  void releaseWavesIfComplete();

  const uint32_t WarpSize, WarpShift;
  std::vector<GpuThread> Threads;
  std::vector<Warp> Warps;
  std::unique_ptr<std::byte[]> SavedValues;
  /// One for each warp, if counting is on.
  std::vector<WarpReplay> Replays;
  uint64_t ReadyWarps = 0;
  uint32_t CurrentWarp = 0, CurrentLane = 0, TurnsLeftInWarp = 0, TurnsLeft = 0;
  int32_t TurnBudget = 0;
  bool IsSweeping = false;
  std::array<Barrier, BarrierCount> Barriers;
  uint32_t UsedBarriers = 0; ///< One bit for each that has been set up.
  uint32_t LiveWarps = 0, WavesAtBarrier = 0;
};

/// The thread whose code is running. Fibers move between host threads, so it is not thread-local.
inline GpuThread *Running = nullptr;

/// Calls \p Visit with the index of each set bit.
template <typename Visitor> void forEachBit(uint64_t Bits, Visitor Visit) {
  for (; Bits; Bits &= Bits - 1)
    Visit(static_cast<uint32_t>(__builtin_ctzll(Bits)));
}

} // namespace ferry::sim
