#include "runtime/launch/grid.h"

#include <algorithm>
#include <bit>

namespace ferry {
namespace {

/// Several rounds of resident teams even out a loop's load. A reduction pays for each team at its
/// end, so it gets one round.
constexpr uint64_t RoundsOfTeams = 8;
/// A thread of a light loop takes this many iterations before the grid outgrows one round, so that
/// its set-up counts for little.
constexpr uint64_t IterationsOfLightThread = 8;

uint64_t firstSet(uint64_t Preferred, uint64_t Otherwise) {
  return Preferred ? Preferred : Otherwise;
}

uint32_t warpSizeOf(const Kernel &Code, const plugin::DeviceInfo &Gpu) {
  return firstSet(Code.Native->WarpSize, Gpu.WarpSize);
}

uint32_t chooseThreads(const Kernel &Code, uint64_t Asked, uint32_t WarpSize) {
  uint64_t Limit = Code.Native->MaxThreads;
  uint64_t Compiled = std::max(Code.Environment.MaxThreads, 0);
  if (Compiled)
    Limit = std::min(Limit, Compiled);
  // The link has fixed the number of lanes.
  if (Code.Lowered.Shape != abi::KernelShape::General && Compiled &&
      Code.Environment.MinThreads == Code.Environment.MaxThreads)
    return Limit;
  // A team that shares one iteration has less to do than one of a flat loop.
  const bool IsHierarchical = Code.Lowered.Shape == abi::KernelShape::Hierarchical;
  uint64_t Threads =
      firstSet(Asked, IsHierarchical ? abi::UsualTeamSize : firstSet(Compiled, abi::UsualTeamSize));
  if (Code.Lowered.HasWarpPerThread)
    return std::min(Threads + (Code.Environment.Mode == abi::Generic), Limit / WarpSize) * WarpSize;
  if (Code.Environment.Mode != abi::Generic)
    return std::min(Threads, Limit);
  // The team's main thread has a warp to itself. Only Ferry's device runtime takes a part of one.
  Threads = std::min(Threads + WarpSize, Limit);
  return Code.KnowsLaunchState || Threads < WarpSize ? Threads : Threads - Threads % WarpSize;
}

bool hasThreadPerIteration(const Kernel &Code) {
  return Code.Environment.Mode == abi::Spmd || Code.Environment.Mode == abi::SpmdNoLoop;
}

/// Shrinks the teams of a loop that would leave compute units idle, down to \p Fewest threads.
uint32_t spreadShortLoop(uint64_t Threads, uint64_t TripCount, const plugin::DeviceInfo &Gpu,
                         uint64_t Fewest) {
  uint64_t PerUnit = (TripCount - 1) / Gpu.ComputeUnits + 1;
  return PerUnit >= Threads ? Threads : std::min(std::max(std::bit_ceil(PerUnit), Fewest), Threads);
}

uint32_t chooseTeams(const Kernel &Code, const LaunchRequest &Asked, uint32_t Threads,
                     const plugin::DeviceInfo &Gpu, const Settings &Chosen) {
  const abi::KernelEnvironment &Environment = Code.Environment;
  const uint32_t AtOnce = Code.Lowered.HasWarpPerThread ? Threads / warpSizeOf(Code, Gpu) : Threads;
  uint64_t ForAllIterations = hasThreadPerIteration(Code) && Asked.TripCount
                                  ? (Asked.TripCount - 1) / AtOnce + 1
                                  : Asked.TripCount;

  uint64_t Teams = firstSet(Asked.Teams[0], Chosen.Teams);
  if (Environment.Mode == abi::SpmdNoLoop) {
    Teams = std::max(Teams, ForAllIterations);
  } else if (!Teams && !Chosen.ReusesTeams && ForAllIterations) {
    Teams = ForAllIterations;
  } else if (!Teams) {
    uint64_t Resident = std::max(Code.Native->ResidentThreads / Threads, 1U);
    uint64_t Rounds = Environment.ReductionRecordBytes ? 1 : RoundsOfTeams;
    const bool IsFlat = Code.Lowered.Shape == abi::KernelShape::Flat;
    Teams = std::min(firstSet(ForAllIterations, IsFlat ? Resident : Gpu.ComputeUnits),
                     Resident * Rounds);
    if (Code.Lowered.IsLight)
      Teams = std::min(
          Teams,
          std::max<uint64_t>(ForAllIterations / IterationsOfLightThread / Resident, 1) * Resident);
  }
  if (Environment.MaxTeams > 0)
    Teams = std::min<uint64_t>(Teams, Environment.MaxTeams);
  return std::clamp<uint64_t>(Teams, 1,
                              std::min<uint64_t>(Gpu.MaxBlocks, Gpu.MaxGridThreads / Threads));
}

} // namespace

plugin::Grid chooseGrid(const Kernel &Code, const LaunchRequest &Asked,
                        const plugin::DeviceInfo &Gpu, const Settings &Chosen) {
  plugin::Grid Shape;
  Shape.DynamicSharedBytes = Asked.DynamicSharedBytes;
  Shape.AvoidsCallersThread = Asked.AvoidsCallersThread;
  Shape.IsOnWorker = Asked.IsOnWorker;
  if (!Gpu.WarpSize)
    return Shape;
  Shape.DynamicSharedBytes =
      std::max<uint32_t>(Asked.DynamicSharedBytes, Chosen.DynamicSharedBytes);
  if (Code.Environment.Mode == abi::Bare) {
    // Such a kernel is written for exactly its grid, so a refusal is better than another one.
    for (size_t Axis = 0; Axis < 3; ++Axis) {
      Shape.Blocks[Axis] = firstSet(Asked.Teams[Axis], 1);
      Shape.Threads[Axis] = firstSet(Asked.Threads[Axis], 1);
    }
    return Shape;
  }
  Shape.Threads[0] =
      chooseThreads(Code, firstSet(Asked.Threads[0], Chosen.ThreadsPerTeam), warpSizeOf(Code, Gpu));
  if (Chosen.FewestThreadsForShortLoop && Asked.TripCount && hasThreadPerIteration(Code) &&
      !Code.Lowered.HasWarpPerThread && !Asked.Threads[0] && !Asked.Teams[0] && !Chosen.Teams)
    Shape.Threads[0] =
        spreadShortLoop(Shape.Threads[0], Asked.TripCount, Gpu, Chosen.FewestThreadsForShortLoop);
  Shape.Blocks[0] = chooseTeams(Code, Asked, Shape.Threads[0], Gpu, Chosen);
  return Shape;
}

} // namespace ferry
