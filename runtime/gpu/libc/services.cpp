#include "runtime/gpu/libc/services.h"

#include "runtime/gpu/host_settings.h"

extern "C" {
FERRY_HOST_WRITTEN ferry::services::Table __ferry_device_services = {};
}

ferry::services::Table ferry::device::serviceTable() {
  return {__ferry_device_services.Print, __ferry_device_services.Memory,
          __ferry_device_services.MemoryBytes};
}
