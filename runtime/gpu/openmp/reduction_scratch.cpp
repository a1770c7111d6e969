#include "runtime/gpu/openmp/reduction_scratch.h"

#include "runtime/gpu/openmp/team.h"

namespace ferry::device {

ReductionScratch reductionScratch(uint32_t CompiledCapacity) {
  abi::LaunchEnvironment &Launch = *team().Launch;
  uint64_t Capacity = CompiledCapacity;
  if (launchState() && team().ReductionRecordBytes != 0)
    Capacity = launchState()->ReductionBytes / team().ReductionRecordBytes;
  return {Launch.ReductionBuffer, Capacity, Launch.ReductionIteration, Launch.ReductionCount};
}

} // namespace ferry::device
