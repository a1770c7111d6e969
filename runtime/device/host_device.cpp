// Linked into each image for the host device. libomp serves that device's regions, but cannot tell
// them from host code, so the routines that say where code runs are answered here.
#include "runtime/abi/device_abi.h"

extern "C" {

/// Each device loads its own copy of the image, and the host writes this when it does.
[[gnu::used, gnu::retain, gnu::weak,
  gnu::visibility("protected")]] ferry::abi::DeviceEnvironment __omp_rtl_device_environment = {};

int omp_is_initial_device() { return 0; }
int omp_get_device_num() { return __omp_rtl_device_environment.DeviceNum; }

} // extern "C"
