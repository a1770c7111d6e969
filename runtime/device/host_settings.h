// What the host writes once, when it loads the image. Kernels only read it.
#pragma once

#include "runtime/abi/device_abi.h"

namespace ferry::device {

uint32_t deviceCount();
uint32_t deviceNumber();

/// Whether a kernel's first parameter is a whole abi::LaunchState. It is not under LLVM's host.
bool hostPassesLaunchState();

} // namespace ferry::device
