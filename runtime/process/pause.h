// omp_pause_resource, for devices.
#pragma once

#include <ferry/error.h>

namespace ferry {

/// Frees idle memory and, for a hard pause, drops the device's data and code. Any thread.
Error pauseDevice(int Kind, int Number);

} // namespace ferry
