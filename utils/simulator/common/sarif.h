// Findings as SARIF 2.1.0, from which a CI service annotates a change.
#pragma once

#include "utils/simulator/common/finding.h"

#include <ferry/error.h>

namespace ferry::sim {

/// Makes a file without findings. Sources in the working folder will be named relative to it.
Error startSarif(const std::string &Path);
/// The file is whole afterwards. Any number of processes may add to one file, and a finding that it
/// has already is left out.
Error addToSarif(const std::string &Path, const Finding &Found);

} // namespace ferry::sim
