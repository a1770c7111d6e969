// Turns the options for the checker, the recorder, the trace and the profile into settings.
#pragma once

#include "utils/cli/commands.h"

#include <filesystem>

namespace ferry::cli {

/// Changes this process's environment. A bad option fails here, before the program starts.
Error setUpTools(const RunOptions &Options, const std::filesystem::path &Libraries);

} // namespace ferry::cli
