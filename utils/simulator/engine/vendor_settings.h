// One set of lists serves both drivers. Each takes its own items, and lets the other's pass. An
// item that is neither's ends the process. Thread-safe.
#pragma once

#include "utils/simulator/engine/settings.h"

namespace ferry::sim {

enum class Vendor { Nvidia, Amd };

/// Only the prefix of each name has been checked.
std::vector<std::string> architecturesOf(Vendor Which);
std::vector<InjectedFailure> failuresOf(Vendor Which);
bool hasProfile(std::string_view Name);

} // namespace ferry::sim
