#include "utils/simulator/engine/block.h"

#include "utils/simulator/engine/program.h"
#include "utils/simulator/engine/services.h"
#include "utils/simulator/engine/settings.h"

#include <fmt/format.h>

#include <bit>
#include <map>

namespace ferry::sim {
namespace {

/// Work without a poll after which a thread counts as computing rather than waiting.
constexpr uint32_t ComputingThreshold = 4096;
/// Turns that lanes may spend polling before the rest of their warp stops waiting to converge.
constexpr uint32_t ConvergencePatience = 128;

/// See endTurn.
constexpr int32_t SweepBudget = 96, SweepRounds = 8;

uint32_t newTag(TagKind Kind) {
  static uint32_t Serial = 0;
  return static_cast<uint32_t>(Kind) << TagKindShift | (++Serial & ((1U << TagKindShift) - 1));
}

LaneMask bit(uint32_t Index) { return LaneMask{1} << Index; }

/// The first set bit at or after \p Start, going round.
uint32_t firstBitFrom(uint64_t Bits, uint32_t Start) {
  return (Start + std::countr_zero(std::rotr(Bits, Start))) % 64;
}

Dim3 sizeOfBlock(const Launch &L, const Dim3 &Position) {
  Dim3 Size = L.BlockSize;
  for (size_t Axis = 0; Axis < Size.size(); ++Axis)
    if (L.Remainder[Axis] && Position[Axis] == L.Grid[Axis] - 1)
      Size[Axis] = L.Remainder[Axis];
  return Size;
}

} // namespace

Block::Block(KernelRun &Run, uint64_t Index)
    : Run(Run), Index(Index), Position(positionIn(Run.launch().Grid, Index)),
      Size(sizeOfBlock(Run.launch(), Position)), SharedTag(newTag(TagKind::Shared)),
      Shared(Run.launch().SharedBytes, std::byte{JunkByte}),
      Views(Run.launch().Code ? Run.launch().Code->sharedViews() : std::span<const SharedView>(),
            Shared, Run.launch().DynamicSharedBytes),
      WarpSize(Run.launch().WarpSize), WarpShift(std::countr_zero(WarpSize)), Threads(volume(Size)),
      Warps((Threads.size() + WarpSize - 1) / WarpSize),
      SavedValues(std::make_unique_for_overwrite<std::byte[]>(Threads.size() * Run.parkedBytes())),
      LiveWarps(Warps.size()) {
  for (GpuThread &T : Threads) {
    T.Team = this;
    T.Index = &T - Threads.data();
    T.Saved = SavedValues.get() + size_t{T.Index} * Run.parkedBytes();
    T.LocalTag = newTag(TagKind::Local);
    Warp &W = Warps[warpOf(T)];
    W.Ready = W.Live |= bit(laneOf(T));
    ReadyWarps |= bit(warpOf(T));
  }
  if (Run.launch().Check)
    Check = Run.launch().Check->watchTeam(*this);
  if (settings().Counts)
    for (const Warp &W : Warps)
      Replays.emplace_back(W.Live, Run.Counted);
}

/// Stays with one warp for a while. Its stacks then stay in the host's caches, and warps drift far
/// apart, as they do on a GPU.
GpuThread &Block::chooseThread() {
  Random &Dice = Run.dice();
  if (!TurnsLeftInWarp-- || !Warps[CurrentWarp].Ready) {
    CurrentWarp = firstBitFrom(ReadyWarps, Dice.below(Warps.size()));
    TurnsLeftInWarp = Dice.skewed(64, 4);
    IsSweeping = false;
  }
  if (!IsSweeping) {
    CurrentLane = Dice.below(WarpSize);
    // Mostly long turns, for speed, with enough short ones to split any two accesses.
    TurnBudget = static_cast<int32_t>(Dice.skewed(16, 8));
  }
  CurrentLane = firstBitFrom(Warps[CurrentWarp].Ready, (CurrentLane + 1) & (WarpSize - 1));
  return Threads[CurrentWarp * WarpSize + CurrentLane];
}

uint32_t Block::run(uint32_t Turns) {
  forgetShortcuts();
  for (TurnsLeft = Turns; TurnsLeft && ReadyWarps && !Run.fault();)
    stackOf(beginTurn()).resume();
  return TurnsLeft;
}

Fiber &Block::stackOf(GpuThread &T) {
  if (!T.Stack.started())
    T.Stack.start<runThreads>(Run.fiberBytes());
  return T.Stack;
}

/// A thread that has parked leaves the rest of its turn, and its stack, to the next ready lane.
/// Gives that lane, or null if the turn ends here.
[[gnu::always_inline]] inline GpuThread *Block::passTurnOn(GpuThread &T, const Warp &W) {
  if (T.Budget <= 0 || T.Polled)
    return nullptr;
  // The host's processor can run ahead on the guess that it is the very next one.
  GpuThread *Next = &T + 1;
  if (const uint32_t Lane = laneOf(T); !(W.Ready >> Lane & 2)) [[unlikely]] {
    if (!W.Ready)
      return nullptr;
    Next = &T - Lane + firstBitFrom(W.Ready, Lane + 1);
  }
  if (Next->Stack.started())
    return nullptr;
  Next->Budget = T.Budget - 1;
  Next->Polled = false;
  Next->Stack.inherit(T.Stack);
  return Running = Next;
}

/// A thread without a stack follows one that ends or parks on the same stack. So threads that wait
/// in no other way are plain calls, one after the other.
void Block::runThreads() {
  Block &Team = *Running->Team;
  const Launch &L = Team.Run.launch();
  const KernelEntry Entry = L.Entry;
  const std::byte *Arguments = L.ArgumentAddress
                                   ? reinterpret_cast<const std::byte *>(*L.ArgumentAddress)
                                   : L.Parameters.data();
  for (;;) {
    const Warp &W = Team.Warps[Team.warpOf(*Running)];
    do
      Entry(Arguments);
    while (Running->ParkedAt && Team.passTurnOn(*Running, W));
    GpuThread &Ended = *Running;
    if (!Ended.ParkedAt)
      Ended.Now = GpuThread::State::Exited;
    Team.endTurn(Ended);
    GpuThread *Next = Team.TurnsLeft && Team.ReadyWarps ? &Team.beginTurn() : nullptr;
    if (Next == &Ended)
      continue;
    if (Next && !Next->Stack.started()) {
      Next->Stack.inherit(Ended.Stack);
      continue;
    }
    Ended.Stack.release();
    Next ? Ended.Stack.handOver(Next->Stack) : Ended.Stack.suspend();
  }
}

void Block::exit(GpuThread &T) {
  T.Now = GpuThread::State::Exited;
  endTurn(T);
  T.Stack.release();
  T.Stack.suspend();
  __builtin_unreachable();
}

void Block::yield(GpuThread &T) {
  endTurn(T);
  if (!TurnsLeft || !ReadyWarps)
    T.Stack.suspend();
  else if (GpuThread &Next = beginTurn(); &Next != &T)
    T.Stack.handOver(stackOf(Next));
}

GpuThread &Block::beginTurn() {
  --TurnsLeft;
  GpuThread &T = chooseThread();
  T.Budget = TurnBudget;
  T.Polled = false;
  Running = &T;
  return T;
}

void Block::endTurn(GpuThread &T) {
  Run.settleWrite();
  uint32_t WarpIndex = warpOf(T);
  Warp &W = Warps[WarpIndex];
  T.WorkSincePoll = T.Polled ? 0 : T.WorkSincePoll + (TurnBudget - T.Budget) + 1;
  if (T.WorkSincePoll >= ComputingThreshold) {
    T.WorkSincePoll = 0;
    Run.noteProgress();
  }
  if (T.Polled) {
    Run.notePoll();
    W.Polled = true;
  }
  // Lanes in a long loop take equal turns, in order. Much as on a GPU, each then finds its data in
  // the cache lines that the one before has fetched.
  if (!IsSweeping && T.Budget < 0 && !T.Polled && TurnBudget >= SweepBudget) {
    IsSweeping = true;
    TurnsLeftInWarp += SweepRounds * WarpSize;
    TurnBudget = SweepBudget + static_cast<int32_t>(Run.dice().below(SweepBudget));
  }
  if (T.Now == GpuThread::State::Exited)
    retire(T);
  if (W.Converging && (!W.Ready || (T.Polled && ++W.PollsWhileConverging > ConvergencePatience)))
    releaseConverged(WarpIndex);
  if (!W.Ready)
    ReadyWarps &= ~bit(WarpIndex);
}

std::span<GpuThread> Block::lanesOf(uint32_t WarpIndex) {
  size_t First = size_t{WarpIndex} * WarpSize;
  return {&Threads[First], std::min<size_t>(WarpSize, Threads.size() - First)};
}

LaneMask Block::wait(GpuThread &T, const Site &At, GpuThread::State Why, LaneMask Eligible) {
  T.At = &At;
  T.Now = Why;
  LaneMask &Ready = Warps[warpOf(T)].Ready;
  LaneMask Lanes = bit(laneOf(T));
  if (const uint32_t Before = At.ParkedBefore) {
    GpuThread *First = &T - laneOf(T);
    forEachBit(Ready & Eligible, [&](uint32_t Lane) {
      if (First[Lane].ParkedAt != Before)
        return;
      static_cast<Waiting &>(First[Lane]) = T;
      Lanes |= bit(Lane);
    });
  }
  Ready &= ~Lanes;
  return Lanes;
}

void Block::wake(uint32_t WarpIndex, LaneMask Lanes) {
  Warps[WarpIndex].Ready |= Lanes;
  ReadyWarps |= bit(WarpIndex);
  std::span<GpuThread> All = lanesOf(WarpIndex);
  forEachBit(Lanes, [&](uint32_t Lane) {
    All[Lane].Now = GpuThread::State::Ready;
    All[Lane].PolledAt = nullptr;
  });
}

void Block::retire(GpuThread &T) {
  if (Check)
    Check->noteStop(T);
  if (!Replays.empty())
    count(T, {});
  Run.noteProgress();
  uint32_t WarpIndex = warpOf(T);
  Warp &W = Warps[WarpIndex];
  W.Live &= ~bit(laneOf(T));
  W.Ready &= W.Live;
  LiveWarps -= W.Live == 0;

  // Nothing waits for a thread that has exited.
  forEachBit(W.AtOperation, [&](uint32_t Lane) {
    if (W.AtOperation & bit(Lane))
      completeIfGathered(WarpIndex, lanesOf(WarpIndex)[Lane]);
  });
  forEachBit(UsedBarriers, [&](uint32_t Id) {
    if (W.Live)
      noteWarpArrival(Barriers[Id], WarpIndex);
    else
      releaseIfComplete(Barriers[Id]);
  });
  advanceWave(WarpIndex);
  releaseWavesIfComplete();
}

BarrierResult Block::barrier(GpuThread &T, const Site &At, const BarrierRequest &Request) {
  if (Request.Id >= BarrierCount || (Request.Threads & (WarpSize - 1)))
    raiseFault(FaultKind::IllegalInstruction, At,
               fmt::format("barrier {} for {} threads: the number must be below {}, and the count "
                           "a multiple of {}",
                           Request.Id, Request.Threads, BarrierCount, WarpSize));
  if (Check)
    Check->noteStop(T);
  Barrier &B = Barriers[Request.Id];
  if (B.Warps.empty()) {
    B.Warps.resize(Warps.size());
    UsedBarriers |= bit(Request.Id);
  }
  Barrier::Arrival &Mine = B.Warps[warpOf(T)];
  if (!Mine.Lanes) {
    Mine = {0, &At, Request, 0};
  } else if (Mine.At != &At && (Mine.Request.Aligned || Request.Aligned)) {
    raiseFault(FaultKind::IllegalInstruction, At,
               fmt::format("an aligned barrier needs its whole warp at one instruction, but other "
                           "lanes wait at {}",
                           Mine.At->describe()));
  }
  uint32_t Expected = B.ArrivedWarps ? B.Threads : Mine.Request.Threads;
  if (Request.Threads != Expected) {
    auto Count = [&](uint32_t N) { return N ? N : Warps.size() * WarpSize; };
    if (Count(Request.Threads) != Count(Expected))
      raiseFault(FaultKind::IllegalInstruction, At,
                 fmt::format("barrier {} is used for {} threads while others wait there for {}",
                             Request.Id, Count(Request.Threads), Count(Expected)));
  }
  T.Selector = Request.Id;
  Mine.Lanes |= wait(T, At, GpuThread::State::AtBarrier);
  Mine.Votes += Request.Vote;
  noteWarpArrival(B, warpOf(T));
  parkOrYield(T, At);
  return std::bit_cast<BarrierResult>(T.Result);
}

void Block::noteWarpArrival(Barrier &B, uint32_t WarpIndex) {
  Barrier::Arrival &Arrival = B.Warps[WarpIndex];
  if (Arrival.Lanes != Warps[WarpIndex].Live)
    return;
  B.Threads = Arrival.Request.Threads;
  B.ArrivedWarps |= bit(WarpIndex);
  B.Tally.Threads += std::popcount(Arrival.Lanes);
  B.Tally.Votes += Arrival.Votes;
  if (Arrival.Request.Waits)
    B.WaitingWarps |= bit(WarpIndex);
  else
    wake(WarpIndex, Arrival.Lanes);
  Arrival.Lanes = 0;
  releaseIfComplete(B);
}

void Block::releaseIfComplete(Barrier &B) {
  if (!B.ArrivedWarps)
    return;
  // Warps that have exited will never come, so it is enough that all others have.
  uint32_t LiveArrivals = 0;
  forEachBit(B.ArrivedWarps, [&](uint32_t Index) { LiveArrivals += Warps[Index].Live != 0; });
  bool OnlyExitedAreMissing = LiveArrivals == LiveWarps && B.Threads <= Warps.size() * WarpSize;
  bool CountIsMet = B.Threads && std::popcount(B.ArrivedWarps) * WarpSize >= B.Threads;
  if (!OnlyExitedAreMissing && !CountIsMet)
    return;
  if (Check && OnlyExitedAreMissing)
    Check->synchronizeTeam();
  else if (Check)
    Check->synchronizeWarps(B.ArrivedWarps);
  forEachBit(B.WaitingWarps, [&](uint32_t Index) {
    for (GpuThread &T : lanesOf(Index))
      T.Result = std::bit_cast<uint64_t>(B.Tally);
    wake(Index, Warps[Index].Live);
  });
  B.ArrivedWarps = B.WaitingWarps = 0;
  B.Tally = {};
}

uint64_t Block::warpOperation(GpuThread &T, const Site &At, WarpOperation Operation,
                              LaneMask Partners, uint64_t Operand, uint32_t Selector) {
  if (!(Partners & bit(laneOf(T))))
    raiseFault(FaultKind::IllegalInstruction, At,
               fmt::format("lane {} is not in the mask {:#x} of its own warp operation", laneOf(T),
                           Partners));
  T.Operation = Operation;
  T.Partners = Partners;
  T.Operand = Operand;
  T.Selector = Selector;
  Warps[warpOf(T)].AtOperation |= wait(T, At, GpuThread::State::AtWarpOperation, Partners);
  completeIfGathered(warpOf(T), T);
  parkOrYield(T, At);
  return T.Result;
}

void Block::completeIfGathered(uint32_t WarpIndex, const GpuThread &Member) {
  Warp &W = Warps[WarpIndex];
  LaneMask Group = Member.Partners & W.Live;
  if (Group & ~W.AtOperation)
    return;
  std::span<GpuThread> Lanes = lanesOf(WarpIndex);
  bool Agree = true;
  forEachBit(Group, [&](uint32_t Lane) {
    Agree &= Lanes[Lane].Operation == Member.Operation && (Lanes[Lane].Partners & W.Live) == Group;
  });
  if (!Agree)
    return;
  operate(WarpIndex, Group, Member.Operation);
}

void Block::operate(uint32_t WarpIndex, LaneMask Lanes, WarpOperation Operation) {
  Warp &W = Warps[WarpIndex];
  Operation(lanesOf(WarpIndex), Lanes);
  if (Check)
    Check->synchronizeLanes(WarpIndex, Lanes, Lanes == W.Live);
  W.AtOperation &= ~Lanes;
  wake(WarpIndex, Lanes);
}

void Block::noteRetry(GpuThread &T, const Site &Loop) {
  uint32_t WarpIndex = warpOf(T);
  Warp &W = Warps[WarpIndex];
  std::span<GpuThread> Lanes = lanesOf(WarpIndex);
  LaneMask Voters = 0;
  forEachBit(W.Live & ~W.Ready & ~W.Converging, [&](uint32_t Lane) {
    const GpuThread &Early = Lanes[Lane];
    bool AtBarrier = Early.Now == GpuThread::State::AtBarrier;
    if (!Early.PolledAt || Early.PolledAt->Function != Loop.Function ||
        Early.At->Function == Loop.Function || !(AtBarrier || Early.Partners & bit(laneOf(T))))
      return;
    if (AtBarrier || !Early.IsVoting)
      raiseFault(
          FaultKind::IllegalInstruction, Loop,
          fmt::format("lane {} has left this loop and waits in another function, at {}, which "
                      "hardware may let it pass early; vote until every lane is there first",
                      Lane, Early.At->describe()));
    Voters |= bit(Lane);
  });
  if (Voters)
    operate(WarpIndex, Voters, Lanes[std::countr_zero(Voters)].Operation);
}

LaneMask Block::activeLanes(GpuThread &T, const Site &At) {
  Warps[warpOf(T)].Converging |= wait(T, At, GpuThread::State::Converging);
  yield(T);
  return T.Result;
}

void Block::releaseConverged(uint32_t WarpIndex) {
  Warp &W = Warps[WarpIndex];
  std::span<GpuThread> Lanes = lanesOf(WarpIndex);
  W.PollsWhileConverging = 0;
  while (W.Converging) {
    const Site *At = Lanes[std::countr_zero(W.Converging)].At;
    LaneMask Group = 0;
    forEachBit(W.Converging, [&](uint32_t Lane) { Group |= Lanes[Lane].At == At ? bit(Lane) : 0; });
    forEachBit(Group, [&](uint32_t Lane) { Lanes[Lane].Result = Group; });
    W.Converging &= ~Group;
    wake(WarpIndex, Group);
  }
}

std::string Block::describeThreads() const {
  auto Describe = [](const GpuThread &T) -> std::string {
    std::string Where = T.At ? T.At->describe() : "an unknown place";
    switch (T.Now) {
    case GpuThread::State::AtBarrier:
      return fmt::format("waiting for barrier {} at {}", T.Selector, Where);
    case GpuThread::State::AtWarpOperation:
      return fmt::format("waiting for lanes {:#x} at {}", T.Partners, Where);
    case GpuThread::State::Masked:
      return fmt::format("at {}, held back until the other lanes of the wave catch up (a wave runs "
                         "in lock-step)",
                         Where);
    case GpuThread::State::Exited:
      return "exited";
    case GpuThread::State::Ready:
    case GpuThread::State::Converging:
      break;
    }
    return "spinning at " + Where;
  };
  struct Group {
    uint32_t First, Count;
  };
  std::map<std::string, Group> Groups;
  for (const GpuThread &T : Threads)
    ++Groups.try_emplace(Describe(T), Group{T.Index, 0}).first->second.Count;
  std::vector<std::string> Parts;
  Parts.reserve(Groups.size());
  for (const auto &[What, G] : Groups)
    Parts.push_back(G.Count == 1
                        ? fmt::format("thread {} {}", G.First, What)
                        : fmt::format("{} threads (the first is {}) {}", G.Count, G.First, What));
  return fmt::format("team {} has {}", describePosition(Run.launch().Grid, Index),
                     fmt::join(Parts, "; "));
}

} // namespace ferry::sim
