// What the host writes once, when it loads the image. Kernels only read it.
#pragma once

#include <ferry/device_abi.h>

// In constant memory. The attributes keep the symbols in the image, and keep the optimizer from
// folding their zeros.
#define FERRY_HOST_WRITTEN                                                                         \
  [[gnu::used, gnu::retain, gnu::weak, gnu::visibility("protected")]]                              \
  __attribute__((address_space(4)))

namespace ferry::device {

uint32_t deviceCount();
uint32_t deviceNumber();
/// The rate of gpu::clockTicks(), or zero if the host does not know it.
uint64_t clockHz();

/// The host's abi::ExtensionVersion, which is 0 for LLVM's.
uint32_t hostVersion();

} // namespace ferry::device
