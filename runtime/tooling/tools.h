// The observers that the settings ask for.
#pragma once

#include "runtime/tooling/observer.h"
#include "support/settings.h"

namespace ferry {

/// Opens the libraries of FERRY_TOOLS. Any thread may call it, any number of times.
Expected<std::vector<StartTool>> loadTools(const Settings &Chosen);
/// Call it once, before there is a device.
Error startTools(const Settings &Chosen, std::span<const StartTool> Loaded);

} // namespace ferry
