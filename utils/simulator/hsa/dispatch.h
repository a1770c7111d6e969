// Kernel dispatch packets, and their arguments.
#pragma once

#include "utils/simulator/hsa/objects.h"

namespace ferry::sim::hsa {

struct Driver;

/// Checks the packet of \p T, and finds its kernel and arguments. Throws a Task::Rejection for what
/// hardware would notice.
void decodeDispatch(Driver &D, Task &T);
void recordDispatch(Task &T);
Launch launchOf(const Task &T);
/// Does nothing for a task that has no arguments.
void checkArgumentsAreUnchanged(const Driver &D, const Task &T);

} // namespace ferry::sim::hsa
