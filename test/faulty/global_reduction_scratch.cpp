// A deliberate fault, in place of runtime/gpu/openmp/reduction_scratch.cpp: all launches share the
// records of a teams reduction. The counters stay their own, so the fault cannot hang a kernel.
#include "runtime/gpu/openmp/reduction_scratch.h"

#include "runtime/gpu/arithmetic.h"

namespace ferry::device {

alignas(16) static char Records[4096];

ReductionScratch reductionScratch(abi::LaunchEnvironment &Launch, uint32_t RecordBytes,
                                  uint32_t /*CompiledCapacity*/) {
  return {Records, floorToPowerOfTwo(sizeof(Records) / RecordBytes), Launch.ReductionIteration,
          Launch.ReductionCount};
}

} // namespace ferry::device
