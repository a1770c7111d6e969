// Host memory whose pages move to a GPU when its kernels touch them. That takes XNACK.
#pragma once

#include "plugins/amdgpu/agent.h"

namespace ferry::plugin::amdgpu {

Expected<void *> allocateMigrating(const Agent &Gpu, size_t Bytes);
void freeMigrating(void *Address);

} // namespace ferry::plugin::amdgpu
