#include "runtime/gpu/host_settings.h"

extern "C" {
FERRY_HOST_WRITTEN ferry::abi::DeviceEnvironment __omp_rtl_device_environment = {};
FERRY_HOST_WRITTEN ferry::abi::DeviceExtension __ferry_device_extension = {};
}

namespace ferry::device {

uint32_t deviceCount() { return __omp_rtl_device_environment.NumDevices; }
uint32_t deviceNumber() { return __omp_rtl_device_environment.DeviceNum; }
uint64_t clockHz() { return __omp_rtl_device_environment.ClockHz; }
uint32_t hostVersion() { return __ferry_device_extension.Version; }

} // namespace ferry::device
