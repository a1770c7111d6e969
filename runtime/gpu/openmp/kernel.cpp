// A kernel's prologue and epilogue.
#include "runtime/gpu/openmp/shared_variables.h"
#include "runtime/gpu/openmp/state_machine.h"
#include "runtime/gpu/openmp/task_frame.h"

using namespace ferry;
using namespace ferry::device;

namespace {

// What the prologue tells a thread to do.
constexpr int32_t RunUserCode = -1, Exit = 0;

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

void startTeam(Mode ExecMode, const abi::KernelEnvironment &Kernel,
               abi::LaunchEnvironment *Launch) {
  startTeam(ExecMode, Launch);
  team().ReductionRecordBytes = Kernel.ReductionRecordBytes;
}

[[gnu::always_inline]] int32_t startGeneric(const abi::KernelEnvironment &Kernel,
                                            abi::LaunchEnvironment *Launch) {
  if (gpu::threadId() == mainThread()) {
    setLevel(0);
    startTeam(Mode::Generic, Kernel, Launch);
    return RunUserCode;
  }
  if (gpu::threadId() + gpu::warpSize() < gpu::blockSize()) {
    // A worker reads nothing of the team's before the state machine's first barrier.
    setLevel(1);
    serveRegions();
  }
  return Exit;
}

} // namespace

extern "C" {

[[gnu::always_inline]] int32_t __kmpc_target_init(const abi::KernelEnvironment &Kernel,
                                                  abi::LaunchEnvironment *Launch) {
  if (Kernel.Mode == abi::Generic)
    return startGeneric(Kernel, Launch);
  setLevel(0);
  if (gpu::threadId() == 0)
    startTeam(Mode::Spmd, Kernel, Launch);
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
  if (gpu::flatThreadId() == 0)
    startTeam(Mode::Plain, Launch);
  gpu::blockBarrier();
}

void __ferry_plain_deinit() { endImplicitTask(); }

/// Starts a lowered kernel that still calls the general runtime. Its regions have \p Threads.
[[gnu::always_inline]] void __ferry_lowered_init(abi::LaunchEnvironment *Launch, uint32_t Threads) {
  setLevel(0);
  if (gpu::threadId() == 0) {
    startTeam(Mode::Spmd, Launch);
    team().RegionSize = Threads;
  }
  gpu::alignedBarrier();
}

} // extern "C"
