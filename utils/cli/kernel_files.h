// What Linux's files say about GPUs. Reading them starts no driver.
#pragma once

#include "utils/cli/gpu_survey.h"

namespace ferry::cli {

/// The GPUs that ROCR_VISIBLE_DEVICES lets through, or nothing if only the driver can tell.
std::optional<Survey> amdGpusFromFiles();

bool mayHaveNvidiaGpu();

/// Text that changes whenever the hardware, the driver or its variables do.
std::string fingerprintOf(plugin::Vendor Maker);

} // namespace ferry::cli
