// The C library that a driver gives to kernels. It runs on the fiber of the running GPU thread.
#pragma once

#include "utils/simulator/engine/site.h"

namespace ferry::sim {

/// Null once the domain's heap limit is reached.
uint64_t heapAllocate(uint64_t Bytes);
void heapFree(const Site &At, uint64_t Address);

std::string readString(const Site &At, uint64_t Address);

/// Adds to the domain's output. \p Arguments holds the promoted values, each aligned to its size.
/// Returns how many were used, or -1 for a null format.
int32_t printFormatted(const Site &At, uint64_t Format, uint64_t Arguments);

} // namespace ferry::sim
