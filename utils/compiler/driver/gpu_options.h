// The ways in which a command line names devices: Ferry's own, and clang's.
#pragma once

#include "utils/compiler/driver/options.h"
#include "utils/compiler/driver/request.h"

namespace ferry::wrapper {

/// Returns whether \p Given is such an option, and is now part of \p R. Throws UsageError.
bool takeGpuOption(Request &R, const Option &Given);

} // namespace ferry::wrapper
