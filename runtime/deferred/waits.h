// What a thread does for its own jobs when it would otherwise only wait. It polls their lanes
// itself, so that it need not wait for the watcher to look. None of this replaces libomp's wait:
// each returns once the rest is up to host tasks.
#pragma once

#include "runtime/deferred/schedule.h"
#include "support/loaded_file.h"

namespace ferry::deferred {

/// The calling thread's. Its jobs are seen to their end when the thread ends, or calls exit.
Schedule &ownSchedule();

/// Waits for earlier jobs if the thread has too many.
void keepWithinBound(int32_t Thread);

void beforeTaskwait(int32_t Thread);
void beforeBarrier(int32_t Thread);
void beforeWaitFor(int32_t Thread, std::span<const Dependence> On);
void atTaskgroup(int32_t Thread);
void beforeEndOfTaskgroup(int32_t Thread);

/// Returns when no job, of any thread, needs code or constants of \p Closing.
void releaseLibrary(const LoadedFile &Closing);

} // namespace ferry::deferred
