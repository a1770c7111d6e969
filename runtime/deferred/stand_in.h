// The tasks that stand for jobs in libomp, so that host tasks, taskwait and barriers order with
// them. Each runs the moment libomp releases it, and is detached: it completes when its job has
// finished and a thread of its team has retired it.
#pragma once

#include "runtime/deferred/job.h"

namespace ferry::deferred {

/// In place of libomp's function for a target task. The caller fills the task in, and submits it.
Task *makeStandIn(const Ident *Location, int32_t Thread, size_t TaskBytes, size_t SharedBytes,
                  TaskEntry Entry, Body Kind);
bool isStandIn(const Task &Made);
/// Issues the job's work too, if all that it depends on is done, or is in the same device's lanes.
void submit(const Ident *Location, int32_t Thread, Task &StandIn, std::span<const Dependence> On);

} // namespace ferry::deferred
