// The devices that a command builds for, where it leaves that to the wrapper.
#pragma once

#include "utils/compiler/driver/request.h"

namespace ferry::wrapper {

/// Adds to the request's targets what `native`, a triple, --jit or no flag at all stands for, and
/// under -v says what came of it. The last leaves them empty on a machine without a usable GPU, and
/// then this gives the reason. Throws UsageError.
std::optional<std::string> chooseTargets(Request &R, bool Compiles, std::string_view Wrapper);

/// Tells the user the \p Reason that chooseTargets gave.
void noteNoGpu(const Request &R, const std::string &Reason, std::string_view Wrapper);

} // namespace ferry::wrapper
