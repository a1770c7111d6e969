// A kernel's prologue and epilogue.
#include "runtime/device/shared_variables.h"
#include "runtime/device/state_machine.h"
#include "runtime/device/team.h"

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

void startTeam(const abi::KernelEnvironment &Kernel, abi::LaunchEnvironment *Launch) {
  const Mode ExecMode = modeOf(Kernel);
  TeamState &Team = team();
  Team.Launch = Launch;
  Team.ReductionRecordBytes = Kernel.ReductionRecordBytes;
  Team.DefaultRegionSize = threadLimit(ExecMode);
  Team.RegionSize = threadLimit(ExecMode);
  Team.BarrierWord = 0;
  Team.ExecMode = ExecMode;
  // The optimizer's verdict leaves out calls outside regions that it cannot follow.
  Team.MayNest = Kernel.MayNestParallelism || ExecMode != Mode::Spmd;
  resetSharedVariables();
}

int32_t startGeneric(const abi::KernelEnvironment &Kernel, abi::LaunchEnvironment *Launch) {
  const uint32_t Id = gpu::threadId();
  const uint32_t MainThread = (gpu::blockSize() - 1) / gpu::warpSize() * gpu::warpSize();
  if (Id == MainThread) {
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
  if (team().ExecMode == Mode::Generic)
    dismissWorkers();
}

} // extern "C"
