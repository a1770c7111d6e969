// One compilation. Each has its own context and target machine: back ends keep counters and pools
// of names in the machine, so threads that shared one would mix up each other's symbols.
#pragma once

#include "runtime/jit/interface.h"

#include <string>

namespace ferry::jit {

/// \p Output gets the result, or the reason.
Outcome compile(const Job &Wanted, std::string &Output);
Outcome listKernels(const Job &Wanted, std::string &Output);

} // namespace ferry::jit
