// The memory that a program allocates on a device, or on the host as a device. Any thread.
#pragma once

#include <ferry/plugin.h>

namespace ferry {

/// An entry point, and where the program has called it.
struct Call {
  const char *Routine;
  const void *From;
};

/// Gives memory of the kind \p Kind, which must be freed as \p Asked. Null if it does not fit.
Expected<void *> allocateFor(Call Made, plugin::MemoryKind Asked, plugin::MemoryKind Kind,
                             size_t Bytes, int Number);

// Both end the program if \p Address is not a live allocation.
Error freeOn(Call Made, void *Address, int Number);
/// Tries every device, since libomp's allocators pass whichever is the default at the time.
void freeWherever(Call Made, plugin::MemoryKind Kind, void *Address, int Named);

} // namespace ferry
