// The device half of the checker, as the engine's monitor.
#pragma once

#include "utils/simulator/engine/scheduler.h"

namespace ferry::sim::check {

/// Installs it, if the settings ask for checking. A driver calls this once, before any other use
/// of \p Memory and \p Work, which last until the process ends.
void install(AddressSpace &Memory, Scheduler &Work);

} // namespace ferry::sim::check
