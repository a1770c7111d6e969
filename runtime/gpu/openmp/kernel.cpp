// A kernel's prologue and epilogue.
#include "runtime/gpu/openmp/shared_variables.h"
#include "runtime/gpu/openmp/state_machine.h"
#include "runtime/gpu/openmp/task_frame.h"

using namespace ferry;
using namespace ferry::device;

namespace {

// What the prologue tells a thread to do. Any other value is a worker's thread id.
constexpr int32_t RunUserCode = -1;
constexpr int32_t Exit = INT32_MAX;

Mode modeOf(const abi::KernelEnvironment &Kernel) {
  if (Kernel.Mode == abi::Generic)
    return Mode::Generic;
  return Kernel.Mode == abi::GenericSpmd ? Mode::GenericSpmd : Mode::Spmd;
}

void startTeam(Mode ExecMode, abi::LaunchEnvironment *Launch) {
  TeamState &Team = team();
  Team.Launch = Launch;
  Team.Initial.Allocator = DefaultAllocator;
  Team.Initial.DefaultDevice = 0;
  Team.Initial.Chunk = 1;
  Team.Initial.Threads = threadLimit(ExecMode);
  Team.Initial.ScheduleKind = 1; // omp_sched_static
  Team.Initial.IsMonotonic = Team.Initial.IsDynamic = false;
  Team.Initial.MayBeActive = true;
  Team.MaxTeams = Team.TeamsThreadLimit = 0;
  Team.AtomicLock = 0;
  Team.RegionSize = threadLimit(ExecMode);
  Team.BarrierWord = 0;
  Team.ExecMode = ExecMode;
  Team.InDoacross = Team.HasAffinityFormat = Team.HasEvents = false;
  resetFrames();
  resetSharedVariables();
}

void startTeam(const abi::KernelEnvironment &Kernel, abi::LaunchEnvironment *Launch) {
  startTeam(modeOf(Kernel), Launch);
  team().ReductionRecordBytes = Kernel.ReductionRecordBytes;
  // The optimizer's verdict leaves out calls outside regions that it cannot follow.
  team().MayNest = Kernel.MayNestParallelism || modeOf(Kernel) != Mode::Spmd;
}

int32_t startGeneric(const abi::KernelEnvironment &Kernel, abi::LaunchEnvironment *Launch) {
  const uint32_t Id = gpu::threadId();
  if (Id == mainThread()) {
    setLevel(0);
    startTeam(Kernel, Launch);
    return RunUserCode;
  }
  if (Id + gpu::warpSize() >= gpu::blockSize())
    return Exit;
  // A worker reads nothing of the team's before the state machine's first barrier.
  setLevel(1);
  if (Kernel.UseGenericStateMachine)
    serveRegions();
  return Id;
}

} // namespace

extern "C" {

[[gnu::always_inline]] int32_t __kmpc_target_init(const abi::KernelEnvironment &Kernel,
                                                  abi::LaunchEnvironment *Launch) {
  if (modeOf(Kernel) == Mode::Generic)
    return startGeneric(Kernel, Launch);
  setLevel(0);
  if (gpu::threadId() == 0)
    startTeam(Kernel, Launch);
  gpu::alignedBarrier();
  return RunUserCode;
}

[[gnu::always_inline]] void __kmpc_target_deinit() {
  endImplicitTask();
  if (team().ExecMode == Mode::Generic)
    dismissWorkers();
}

// The wrappers' compiler plugin puts these around the kernels that clang gives no prologue, if they
// use the runtime. See utils/compiler/passes/lowering/plain_kernels.cpp.

void __ferry_plain_init(abi::LaunchEnvironment *Launch) {
  setLevel(0);
  if (gpu::flatThreadId() == 0) {
    startTeam(Mode::Plain, Launch);
    team().MayNest = true;
  }
  gpu::blockBarrier();
}

void __ferry_plain_deinit() { endImplicitTask(); }

} // extern "C"
