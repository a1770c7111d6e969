#include "runtime/mapping/shared_memory.h"

#include "support/errors.h"

namespace ferry {

std::string explainSeparateMemory(const Device &Target) {
  const bool IsAmd = Target.info().Maker == plugin::Vendor::Amd;
  return format("this GPU cannot reach the host's memory; {}",
                IsAmd ? "run with HSA_XNACK=1 on a GPU that has XNACK, such as gfx90a or gfx942"
                : isSimulated()
                    ? "simulate one that can with FERRY_SIM_PROFILE=pageable"
                    : "use a system with HMM (NVIDIA's open kernel modules) or ATS (Grace Hopper)");
}

Error refuseSharedMemory(const Device &Target) {
  return failure("the program requires unified_shared_memory, but {}, or remove the directive and "
                 "map the data",
                 explainSeparateMemory(Target));
}

} // namespace ferry
