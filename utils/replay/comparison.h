// Compares a replay's results with the recorded ones.
#pragma once

#include "utils/replay/stage.h"

namespace ferry::replay {

struct RecordedResults {
  /// Empty if the launch did not get to its end.
  static Expected<std::optional<RecordedResults>> open(const std::string &Folder,
                                                       const record::RecordedLaunch &Launch);

  record::Archive File;
  record::ResultsManifest Manifest;
};

/// Prints a line for each block that differs, and says whether all are equal. Without \p Results it
/// only fetches the memory, which the checker would otherwise take for lost.
Expected<bool> compare(const Stage &Replayed, const record::LaunchManifest &Launch,
                       const std::optional<RecordedResults> &Results);

} // namespace ferry::replay
