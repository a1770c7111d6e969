// AMD's barriers and cross-lane operations. None takes a mask: they act on the active lanes.
#include "utils/simulator/engine/services.h"
#include "utils/simulator/hsa/amdgcn_dialect.h"

namespace ferry::sim::hsa {
namespace {

/// What is left in the register of a lane that is not active.
constexpr uint64_t StaleValue = JunkByte * 0x0101010101010101ULL;

uint32_t ownLane() { return Running->Team->laneOf(*Running); }
uint32_t waveSize() { return Running->Team->Run.launch().WarpSize; }

template <typename Lambda> Builtin crossLane(Lambda Body, uint32_t Variant = 0) {
  Builtin Made = builtin(Body, Variant);
  Made.CrossesLanes = true;
  return Made;
}

uint64_t together(const Site &At, WarpOperation Operation, uint64_t Operand = 0,
                  uint32_t Selector = 0) {
  return Running->Team->step(*Running, At, Operation, Operand, Selector);
}

void giveToAll(std::span<GpuThread> Wave, LaneMask Active, uint64_t Result) {
  forEachBit(Active, [&](uint32_t Lane) { Wave[Lane].Result = Result; });
}

const GpuThread &firstOf(std::span<GpuThread> Wave, LaneMask Active) {
  return Wave[std::countr_zero(Active)];
}

/// Unlike a step at which lanes only stop, it orders memory among them.
void meet(const Site &At) {
  together(At, [](std::span<GpuThread>, LaneMask) {});
}

void ballot(std::span<GpuThread> Wave, LaneMask Active) {
  LaneMask Votes = 0;
  forEachBit(Active, [&](uint32_t Lane) { Votes |= Wave[Lane].Operand << Lane; });
  giveToAll(Wave, Active, Votes);
}

void readFirstLane(std::span<GpuThread> Wave, LaneMask Active) {
  giveToAll(Wave, Active, firstOf(Wave, Active).Operand);
}

/// The lane's number is a scalar operand, so the first active lane chooses for all.
void readLane(std::span<GpuThread> Wave, LaneMask Active) {
  uint32_t Source = firstOf(Wave, Active).Selector;
  giveToAll(Wave, Active, Active >> Source & 1 ? Wave[Source].Operand : StaleValue);
}

void pull(std::span<GpuThread> Wave, LaneMask Active) {
  forEachBit(Active, [&](uint32_t Lane) {
    uint32_t Source = Wave[Lane].Selector;
    Wave[Lane].Result = Active >> Source & 1 ? Wave[Source].Operand : 0;
  });
}

/// Of several lanes that write to one, the highest wins.
void push(std::span<GpuThread> Wave, LaneMask Active) {
  giveToAll(Wave, Active, 0);
  forEachBit(Active, [&](uint32_t Lane) {
    if (uint32_t Target = Wave[Lane].Selector; Active >> Target & 1)
      Wave[Target].Result = Wave[Lane].Operand;
  });
}

/// A lane is addressed in bytes. From gfx10 on, each half of a wave64 permutes by itself.
template <WarpOperation Operation> Builtin permutation(bool IsRdna) {
  return crossLane(
      [](const Site &At, uint32_t Address, uint32_t Value) {
        uint32_t Reach = At.Variant - 1;
        return together(At, Operation, Value, (Address / 4 & Reach) | (ownLane() & ~Reach));
      },
      IsRdna ? 32 : 64);
}

/// Adds the bits of a mask's half that stand for lower lanes than this one.
Builtin countLowerLanes(uint32_t FirstLane) {
  return builtin(
      [](const Site &At, uint32_t Half, uint32_t Sum) {
        return Sum + std::popcount(LaneMask{Half} << At.Variant & ((LaneMask{1} << ownLane()) - 1));
      },
      FirstLane);
}

AsyncCopies &copiesOfWave() { return (Running - ownLane())->Copies; }

/// The base is a scalar operand, and the counter takes each instruction as a group.
void beginLoadToLds(std::span<GpuThread> Wave, LaneMask Active) {
  giveToAll(Wave, Active, uint64_t{Wave[0].Copies.mark()} << 32 | firstOf(Wave, Active).Operand);
}

void loadToLds(const Site &At, uint64_t From, uint32_t Base, uint32_t Bytes, int32_t Offset) {
  if (Bytes != 4)
    raiseFault(FaultKind::Unsupported, At, "the simulator loads only 4 bytes a lane into LDS");
  const uint64_t Common = together(At, beginLoadToLds, Base);
  const uint32_t To = static_cast<uint32_t>(Common) + Offset + Bytes * ownLane();
  copiesOfWave().start(At, Common >> 32, sharedBase(At) + To, From + Offset, Bytes, Bytes);
}

/// Every other access is complete when it returns. Up to gfx10, vmcnt is in two fields.
void waitForCounters(const Site &At, uint32_t Counts) {
  meet(At);
  copiesOfWave().wait((Counts & 0xf) | (Counts >> 14 & 3) << 4, /*AreOfWave=*/true);
}

void countMaskedLanes(std::span<GpuThread> Wave, LaneMask Active) {
  auto Live = std::ranges::count_if(
      Wave, [](const GpuThread &T) { return T.Now != GpuThread::State::Exited; });
  giveToAll(Wave, Active, Live - std::popcount(Active));
}

[[noreturn]] void endWave(const Site &At) {
  if (together(At, countMaskedLanes))
    raiseFault(FaultKind::IllegalInstruction, At,
               "s_endpgm ends the whole wave, but other lanes of this one still have work to do; "
               "return from the kernel instead");
  exitThread();
}

} // namespace

std::optional<Builtin> findWaveOperation(std::string_view Name, bool IsRdna) {
  if (Name == "s.barrier")
    return onlyWaiting(crossLane([](const Site &At) { Running->Team->waveBarrier(*Running, At); }));
  if (Name == "wave.barrier")
    return onlyWaiting(crossLane([](const Site &At) { meet(At); }));
  if (Name == "load.to.lds.p1" || Name == "global.load.lds")
    return crossLane([](const Site &At, uint64_t From, uint32_t Base, uint32_t Bytes,
                        int32_t Offset) { loadToLds(At, From, Base, Bytes, Offset); });
  if (Name == "s.waitcnt")
    return crossLane([](const Site &At, uint32_t Counts) { waitForCounters(At, Counts); });
  if (Name == "endpgm")
    return crossLane([](const Site &At) { endWave(At); });
  if (Name.starts_with("ballot."))
    return crossLane([](const Site &At, bool Vote) { return together(At, ballot, Vote); });
  if (Name.starts_with("inverse.ballot."))
    return builtin([](const Site &, LaneMask Lanes) { return Lanes >> ownLane() & 1; });
  if (Name.starts_with("readfirstlane."))
    return crossLane(
        [](const Site &At, uint64_t Value) { return together(At, readFirstLane, Value); });
  if (Name.starts_with("readlane."))
    return crossLane([](const Site &At, uint64_t Value, uint32_t Source) {
      return together(At, readLane, Value, Source % waveSize());
    });
  if (Name == "ds.bpermute")
    return permutation<pull>(IsRdna);
  if (Name == "ds.permute")
    return permutation<push>(IsRdna);
  if (Name == "mbcnt.lo")
    return countLowerLanes(0);
  if (Name == "mbcnt.hi")
    return countLowerLanes(32);
  return std::nullopt;
}

} // namespace ferry::sim::hsa
