// How a generic kernel's main thread hands parallel regions to its workers.
//
// A round is two block barriers: the first starts the workers and the second joins them.
#pragma once

#include <stdint.h>

namespace ferry::device {

/// A worker's life: returns when the main thread has called dismissWorkers().
void serveRegions();

/// Runs a region on the first team().RegionSize workers, and waits for it. Main thread only.
void runOnWorkers(void *Wrapper, void *const *Captures, uint64_t CaptureCount);

/// Main thread only.
void dismissWorkers();

} // namespace ferry::device
