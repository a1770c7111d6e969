#include "runtime/process/pause.h"

#include "runtime/process/runtime.h"
#include "support/errors.h"

#include <algorithm>

namespace ferry {
namespace {

constexpr int SoftPause = 1, HardPause = 2;
/// What libomp passes for omp_pause_resource_all.
constexpr int EveryDevice = -11;

Error discardState(DataEnvironment &Target) {
  int Number = Target.Hardware.number();
  std::vector<std::shared_ptr<Library>> All = Runtime::get().libraries();
  if (std::ranges::any_of(All, [&](const auto &Each) { return Each->isRunningOn(Number); }))
    return failure("a target region is unfinished; wait for it first");
  FERRY_TRY(Target.clear());
  for (const std::shared_ptr<Library> &Each : All)
    Each->unload(Number);
  return {};
}

Error pause(int Kind, DataEnvironment &Target) {
  if (Kind == HardPause)
    if (Error Failure = discardState(Target))
      return std::move(Failure).context(Target.Hardware.describe());
  Target.Hardware.releaseIdleMemory();
  return {};
}

} // namespace

Error pauseDevice(int Kind, int Number) {
  if (Kind != SoftPause && Kind != HardPause)
    return failure("{} is neither omp_pause_soft nor omp_pause_hard", Kind);
  Runtime &Process = Runtime::get();
  if (Number == EveryDevice) {
    for (int Each = 0, Count = Process.deviceCount(); Each < Count; ++Each)
      FERRY_TRY(pause(Kind, Process.device(Each)));
    return {};
  }
  Expected<DataEnvironment *> Target = Process.deviceForRoutine(Number);
  if (!Target)
    return Target.takeError();
  if (*Target)
    return pause(Kind, **Target);
  // libomp pauses the host itself, but does not know it as -1.
  return __kmpc_pause_resource(Kind) ? failure("the host is paused already") : Error();
}

} // namespace ferry
