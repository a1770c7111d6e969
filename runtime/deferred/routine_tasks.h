// Deferred work that no compiler has made a task for.
#pragma once

#include "runtime/process/interop_object.h"
#include "runtime/process/libomp.h"
#include "runtime/process/routine_work.h"

namespace ferry::deferred {

/// Runs \p Work on a worker. If it fails, the program ends with an error that names \p Routine.
void submitRoutine(const char *Routine, RoutineWork Work, std::span<const Dependence> On);

/// An interop construct with nowait: a task that comes after the work in the object's stream, and
/// before what the program puts there later. \p Object may be null. With \p Destroys, the task
/// deletes it.
///
/// A driver can order its streams only behind work that it has been given. So this does wait if the
/// task depends on a host task, or on a copy back to the host.
void submitInterop(const Ident *Location, int32_t Thread, Interop *Object, bool Destroys,
                   std::span<Dependence> On);

} // namespace ferry::deferred
