#include "runtime/gpu/openmp/reduction_scratch.h"

#include "runtime/gpu/arithmetic.h"
#include "runtime/gpu/host_settings.h"

namespace ferry::device {

ReductionScratch reductionScratch(abi::LaunchEnvironment &Launch, uint32_t RecordBytes,
                                  uint32_t CompiledCapacity) {
  const uint32_t FromFerry = max(CompiledCapacity, abi::MostReductionBytes / max(RecordBytes, 1U));
  return {Launch.ReductionBuffer,
          hostVersion() != 0 ? floorToPowerOfTwo(FromFerry) : floorToPowerOfTwo(CompiledCapacity),
          Launch.ReductionIteration, Launch.ReductionCount};
}

} // namespace ferry::device
