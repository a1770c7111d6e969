// The folder of a record.
#pragma once

#include "runtime/record/archive.h"
#include "runtime/record/manifest.h"

namespace ferry::record {

inline constexpr const char *LaunchFile = "/launch", *ResultsFile = "/results";

/// Makes the folder, or takes one that holds nothing but records, and lets only its owner in.
Error prepareFolder(const std::string &Folder);

struct RecordedLaunch {
  /// The contents have yet to be verified.
  static Expected<RecordedLaunch> open(const std::string &Folder);

  Archive File;
  LaunchManifest Manifest;
};

} // namespace ferry::record
