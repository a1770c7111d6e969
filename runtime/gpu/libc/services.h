#pragma once

#include <ferry/device_services.h>

namespace ferry::device {

/// All zero under a host that is not Ferry.
services::Table serviceTable();

} // namespace ferry::device
