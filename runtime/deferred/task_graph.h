// What libomp knows of a task's dependences. Only it sees every task, whoever compiled the code.
#pragma once

#include "runtime/process/libomp.h"

namespace ferry::deferred {

/// Whether the two functions below give true answers with this libomp. The first call tries them
/// on tasks of its own, on the calling \p Thread.
bool canReadTaskGraph(int32_t Thread);

// Each of these tasks has been submitted with dependences, and has not completed.

/// How many of its links from earlier tasks have yet to be released.
unsigned pendingLinksTo(Task *Later);
/// How many of those come from \p Earlier. \p Newest is the last task that was submitted.
unsigned linksBetween(Task *Earlier, Task *Newest);

} // namespace ferry::deferred
