// How much of a kernel a compute unit holds at once. HSA does not say.
#pragma once

#include "plugins/amdgpu/kernel_metadata.h"

namespace ferry::plugin::amdgpu {

/// As its vector registers and its shared memory allow, in blocks of a usual size.
uint32_t threadsPerUnit(std::string_view Processor, const KernelMetadata &Needs);

} // namespace ferry::plugin::amdgpu
