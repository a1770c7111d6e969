// The machine's GPUs, found as cheaply as can be, since a build asks once for each file.
#pragma once

#include "support/settings.h"

#include <ferry/plugin.h>

namespace ferry::cli {

struct Gpu {
  std::string Arch, Name;
  plugin::Role Use = plugin::Role::Compute;
  /// Where the answer came from.
  std::string Source;
};

struct Survey {
  std::vector<Gpu> Gpus;
  /// Why a vendor has none.
  std::vector<std::string> Reasons;
};

/// In the order in which a program would number them.
Survey surveyGpus(const CacheSettings &Memory);

} // namespace ferry::cli
