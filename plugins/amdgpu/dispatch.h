// A launch in the form that the hardware reads: a packet and a block of arguments.
#pragma once

#include "plugins/amdgpu/amd_module.h"

namespace ferry::plugin::amdgpu {

/// The hardware checks none of this politely: a bad packet kills a queue that others share.
Error checkLaunch(const Agent &Gpu, const AmdKernel &Code, const Grid &Shape,
                  size_t ParameterBytes);

/// Fills the kernel's ArgumentBytes at \p Block, and gives a packet without a header or a signal.
hsa_kernel_dispatch_packet_t prepareDispatch(const AmdKernel &Code, const Grid &Shape,
                                             std::span<const std::byte> Parameters,
                                             std::byte *Block);

/// Adds the one argument that is not known until the launch has a queue.
void setQueueArgument(const AmdKernel &Code, std::byte *Block, const hsa_queue_t *Queue);

} // namespace ferry::plugin::amdgpu
