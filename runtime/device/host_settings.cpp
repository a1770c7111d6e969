#include "runtime/device/host_settings.h"

// In constant memory. The attributes keep the symbols in the image, and keep the optimizer from
// folding their zeros.
#define FERRY_HOST_WRITTEN                                                                         \
  [[gnu::used, gnu::retain, gnu::weak, gnu::visibility("protected")]]                              \
  __attribute__((address_space(4)))

extern "C" {
FERRY_HOST_WRITTEN ferry::abi::DeviceEnvironment __omp_rtl_device_environment = {};
FERRY_HOST_WRITTEN ferry::abi::DeviceExtension __ferry_device_extension = {};
}

namespace ferry::device {

uint32_t deviceCount() { return __omp_rtl_device_environment.NumDevices; }
uint32_t deviceNumber() { return __omp_rtl_device_environment.DeviceNum; }
bool hostPassesLaunchState() { return __ferry_device_extension.Version >= 1; }

} // namespace ferry::device
