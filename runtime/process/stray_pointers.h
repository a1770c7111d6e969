// Explains a pointer that the program uses on the wrong device, or too late. Any thread.
#pragma once

#include "runtime/mapping/allocations.h"

namespace ferry {

/// What the routines have allocated for the initial device.
Allocations &hostAllocations();

/// Such as "was allocated on device 1 at a.c:7", if \p Address is in the memory of a device other
/// than \p Used. Else empty.
std::string explainForeign(const void *Address, int Used);

/// Why \p Address cannot be freed on the device \p Used.
std::string explainBadFree(const void *Address, int Used);

} // namespace ferry
