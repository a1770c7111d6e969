// A deliberate fault, in place of runtime/device/reduction_scratch.cpp: all launches share the
// records of a teams reduction. The counters stay their own, so the fault cannot hang a kernel.
#include "runtime/device/reduction_scratch.h"
#include "runtime/device/team.h"

namespace ferry::device {

alignas(16) static char Records[4096];

ReductionScratch reductionScratch(uint32_t /*CompiledCapacity*/) {
  abi::LaunchEnvironment &Launch = *team().Launch;
  return {Records, sizeof(Records) / team().ReductionRecordBytes, Launch.ReductionIteration,
          Launch.ReductionCount};
}

} // namespace ferry::device
