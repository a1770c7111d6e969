// NVIDIA's barriers and warp operations, in terms of the engine's.
#include "utils/simulator/cuda/device.h"
#include "utils/simulator/cuda/nvptx_dialect.h"
#include "utils/simulator/engine/block.h"
#include "utils/simulator/engine/memory.h"

namespace ferry::sim::cuda {
namespace {

/// Where a result of two fields keeps its predicate.
constexpr uint64_t PredicateBit = uint64_t{1} << 32;

enum BarrierFlag : uint32_t { Aligned = 1, Counted = 2, OnlyArrives = 4 };

/// The thread count is left out when the barrier is for all, and the vote then takes its place.
BarrierResult passBarrier(const Site &At, uint32_t Id, uint32_t Second = 0, uint32_t Third = 0) {
  bool HasCount = At.Variant & Counted;
  return Running->Team->barrier(*Running, At,
                                {.Id = Id,
                                 .Threads = HasCount ? Second : 0,
                                 .Aligned = (At.Variant & Aligned) != 0,
                                 .Waits = !(At.Variant & OnlyArrives),
                                 .Vote = (HasCount ? Third : Second) != 0});
}

std::optional<Builtin> findBarrier(std::string_view Name) {
  uint32_t Flags = 0;
  if (Name.find(".aligned.") != Name.npos)
    Flags |= Aligned;
  if (Name.ends_with(".count"))
    Flags |= Counted;
  if (Name.starts_with("arrive."))
    Flags |= OnlyArrives;
  if (Name.starts_with("sync.") || Name.starts_with("arrive."))
    return onlyWaiting(builtin(
        [](const Site &At, uint32_t Id, uint32_t Count) { passBarrier(At, Id, Count); }, Flags));
  if (Name.starts_with("red.popc."))
    return builtin([](const Site &At, uint32_t Id, uint32_t B,
                      uint32_t C) { return passBarrier(At, Id, B, C).Votes; },
                   Flags);
  if (Name.starts_with("red.or."))
    return builtin([](const Site &At, uint32_t Id, uint32_t B,
                      uint32_t C) { return passBarrier(At, Id, B, C).Votes != 0; },
                   Flags);
  if (Name.starts_with("red.and."))
    return builtin(
        [](const Site &At, uint32_t Id, uint32_t B, uint32_t C) {
          BarrierResult Result = passBarrier(At, Id, B, C);
          return Result.Votes == Result.Threads;
        },
        Flags);
  return std::nullopt;
}

uint64_t together(const Site &At, WarpOperation Operation, uint32_t Mask, uint64_t Operand = 0,
                  uint32_t Selector = 0) {
  return Running->Team->warpOperation(*Running, At, Operation, Mask, Operand, Selector);
}

void giveToAll(std::span<GpuThread> Warp, LaneMask Lanes, uint64_t Result) {
  forEachBit(Lanes, [&](uint32_t Lane) { Warp[Lane].Result = Result; });
}

LaneMask lanesHolding(std::span<GpuThread> Warp, LaneMask Lanes, uint64_t Value) {
  LaneMask Found = 0;
  forEachBit(Lanes, [&](uint32_t Lane) { Found |= LaneMask{Warp[Lane].Operand == Value} << Lane; });
  return Found;
}

/// A lane that does not take part has no defined value.
void readSelectedLane(std::span<GpuThread> Warp, LaneMask Lanes) {
  forEachBit(Lanes, [&](uint32_t Lane) {
    uint32_t Source = Warp[Lane].Selector;
    Warp[Lane].Result = Lanes >> Source & 1 ? Warp[Source].Operand : JunkByte * 0x01010101U;
  });
}

/// The lanes that voted yes, with all that voted in the upper half.
void countVotes(std::span<GpuThread> Warp, LaneMask Lanes) {
  giveToAll(Warp, Lanes, Lanes << 32 | lanesHolding(Warp, Lanes, 1));
}

void matchAny(std::span<GpuThread> Warp, LaneMask Lanes) {
  forEachBit(Lanes, [&](uint32_t Lane) {
    Warp[Lane].Result = lanesHolding(Warp, Lanes, Warp[Lane].Operand);
  });
}

void matchAll(std::span<GpuThread> Warp, LaneMask Lanes) {
  bool Same = lanesHolding(Warp, Lanes, Warp[std::countr_zero(Lanes)].Operand) == Lanes;
  giveToAll(Warp, Lanes, Same ? PredicateBit | Lanes : 0);
}

enum ShuffleMode : uint32_t { Index, Up, Down, Butterfly };

/// \p Control holds the last lane of a segment, and above it the lane bits that name the segment.
uint64_t shuffle(const Site &At, uint32_t Mask, uint32_t Value, uint32_t Amount, uint32_t Control) {
  constexpr uint32_t LaneBits = WarpSize - 1;
  int Lane = Running->Index & LaneBits, Step = Amount & LaneBits;
  int Segment = Control >> 8 & LaneBits;
  int Bound = (Lane & Segment) | (Control & LaneBits & ~Segment);
  int Source = Lane ^ Step;
  if (At.Variant == Index)
    Source = (Lane & Segment) | (Step & ~Segment);
  else if (At.Variant != Butterfly)
    Source = At.Variant == Up ? Lane - Step : Lane + Step;
  bool InRange = At.Variant == Up ? Source >= Bound : Source <= Bound;
  return together(At, readSelectedLane, Mask, Value, InRange ? Source : Lane) |
         (InRange ? PredicateBit : 0);
}

std::optional<Builtin> findShuffle(std::string_view Name) {
  constexpr std::string_view Modes[] = {"idx.", "up.", "down.", "bfly."};
  for (uint32_t Mode = Index; Mode <= Butterfly; ++Mode)
    if (Name.starts_with(Modes[Mode]))
      return builtin([](const Site &At, uint32_t Mask, uint32_t Value, uint32_t Amount,
                        uint32_t Control) { return shuffle(At, Mask, Value, Amount, Control); },
                     Mode);
  return std::nullopt;
}

template <auto Decide> Builtin vote() {
  return builtin([](const Site &At, uint32_t Mask, bool Yes) {
    Running->IsVoting = true;
    uint64_t Votes = together(At, countVotes, Mask, Yes);
    Running->IsVoting = false;
    return Decide(static_cast<uint32_t>(Votes), static_cast<uint32_t>(Votes >> 32));
  });
}

template <WarpOperation Operation> Builtin match() {
  return builtin([](const Site &At, uint32_t Mask, uint64_t Value) {
    return together(At, Operation, Mask, Value);
  });
}

template <typename T, typename Combine>
void reduceLanes(std::span<GpuThread> Warp, LaneMask Lanes) {
  auto Total = static_cast<T>(Warp[std::countr_zero(Lanes)].Operand);
  forEachBit(Lanes & (Lanes - 1),
             [&](uint32_t Lane) { Total = Combine{}(Total, static_cast<T>(Warp[Lane].Operand)); });
  giveToAll(Warp, Lanes, static_cast<uint32_t>(Total));
}

template <typename T, typename Combine> Builtin reduction() {
  return builtin([](const Site &At, uint32_t Value, uint32_t Mask) {
    return together(At, reduceLanes<T, Combine>, Mask, Value);
  });
}

std::optional<Builtin> findReduction(std::string_view Name) {
  using Least = decltype([](auto A, auto B) { return A < B ? A : B; });
  using Greatest = decltype([](auto A, auto B) { return A < B ? B : A; });
  static const std::map<std::string_view, Builtin> Reductions{
      {"add", reduction<uint32_t, std::plus<>>()},  {"and", reduction<uint32_t, std::bit_and<>>()},
      {"or", reduction<uint32_t, std::bit_or<>>()}, {"xor", reduction<uint32_t, std::bit_xor<>>()},
      {"min", reduction<int32_t, Least>()},         {"umin", reduction<uint32_t, Least>()},
      {"max", reduction<int32_t, Greatest>()},      {"umax", reduction<uint32_t, Greatest>()}};
  auto Found = Reductions.find(Name);
  return Found == Reductions.end() ? std::nullopt : std::optional(Found->second);
}

} // namespace

std::optional<Builtin> findSynchronization(std::string_view Name) {
  if (consume(Name, "barrier.cta."))
    return findBarrier(Name);
  if (consume(Name, "shfl.sync."))
    return findShuffle(Name);
  if (consume(Name, "redux.sync."))
    return findReduction(Name);
  if (Name == "activemask")
    return builtin([](const Site &At) { return Running->Team->activeLanes(*Running, At); });
  if (Name == "bar.warp.sync")
    return onlyWaiting(builtin([](const Site &At, uint32_t Mask) {
      together(At, [](std::span<GpuThread>, LaneMask) {}, Mask);
    }));
  if (Name == "vote.ballot.sync")
    return vote<[](uint32_t Yes, uint32_t) { return Yes; }>();
  if (Name == "vote.any.sync")
    return vote<[](uint32_t Yes, uint32_t) { return Yes != 0; }>();
  if (Name == "vote.all.sync")
    return vote<[](uint32_t Yes, uint32_t All) { return Yes == All; }>();
  if (Name == "vote.uni.sync")
    return vote<[](uint32_t Yes, uint32_t All) { return Yes == 0 || Yes == All; }>();
  if (Name.starts_with("match.any.sync."))
    return match<matchAny>();
  if (Name.starts_with("match.all.sync."))
    return match<matchAll>();
  return std::nullopt;
}

} // namespace ferry::sim::cuda
