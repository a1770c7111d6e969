#include "runtime/launch/grid.h"

#include <algorithm>

namespace ferry {
namespace {

constexpr uint64_t DefaultThreads = 128;
/// Several rounds of resident teams even out a loop's load. A reduction pays for each team at its
/// end, so it gets one round.
constexpr uint64_t RoundsOfTeams = 8;

uint64_t firstSet(uint64_t Preferred, uint64_t Otherwise) {
  return Preferred ? Preferred : Otherwise;
}

uint32_t chooseThreads(const Kernel &Code, uint64_t Asked, uint32_t WarpSize) {
  uint64_t Limit = Code.Native->MaxThreads;
  uint64_t Compiled = std::max(Code.Environment.MaxThreads, 0);
  if (Compiled)
    Limit = std::min(Limit, Compiled);
  uint64_t Threads = firstSet(Asked, firstSet(Compiled, DefaultThreads));
  if (Code.Environment.Mode != abi::Generic)
    return std::min(Threads, Limit);
  // The team's main thread has a warp to itself. Only Ferry's device runtime takes a part of one.
  Threads = std::min(Threads + WarpSize, Limit);
  return Code.KnowsLaunchState || Threads < WarpSize ? Threads : Threads - Threads % WarpSize;
}

uint32_t chooseTeams(const Kernel &Code, const LaunchRequest &Asked, uint32_t Threads,
                     const plugin::DeviceInfo &Gpu, uint64_t UsersDefault) {
  const abi::KernelEnvironment &Environment = Code.Environment;
  bool ThreadPerIteration = Environment.Mode == abi::Spmd || Environment.Mode == abi::SpmdNoLoop;
  uint64_t ForAllIterations =
      ThreadPerIteration && Asked.TripCount ? (Asked.TripCount - 1) / Threads + 1 : Asked.TripCount;

  uint64_t Teams = firstSet(Asked.Teams[0], UsersDefault);
  if (Environment.Mode == abi::SpmdNoLoop) {
    Teams = std::max(Teams, ForAllIterations);
  } else if (!Teams) {
    uint64_t Resident = std::max(Code.Native->ResidentThreads / Threads, 1U);
    uint64_t Rounds = Environment.ReductionRecordBytes ? 1 : RoundsOfTeams;
    Teams = std::min(firstSet(ForAllIterations, Gpu.ComputeUnits), Resident * Rounds);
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
  if (!Gpu.WarpSize)
    return Shape;
  if (Code.Environment.Mode == abi::Bare) {
    // Such a kernel is written for exactly its grid, so a refusal is better than another one.
    for (size_t Axis = 0; Axis < 3; ++Axis) {
      Shape.Blocks[Axis] = firstSet(Asked.Teams[Axis], 1);
      Shape.Threads[Axis] = firstSet(Asked.Threads[Axis], 1);
    }
    return Shape;
  }
  Shape.Threads[0] = chooseThreads(Code, firstSet(Asked.Threads[0], Chosen.ThreadsPerTeam),
                                   firstSet(Code.Native->WarpSize, Gpu.WarpSize));
  Shape.Blocks[0] = chooseTeams(Code, Asked, Shape.Threads[0], Gpu, Chosen.Teams);
  return Shape;
}

} // namespace ferry
