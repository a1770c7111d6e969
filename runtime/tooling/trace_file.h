// A JSON file of trace events that is whole after every write, so a crash loses nothing.
#pragma once

#include "support/files.h"

namespace ferry {

/// Threads: one at a time.
class TraceFile {
public:
  /// The name gets the MPI rank, and the process's number if another process is writing that file.
  static Expected<TraceFile> create(const std::string &Wanted);

  /// Each of \p Events starts with a comma.
  Error append(std::string_view Events);

private:
  TraceFile(Descriptor File, std::string Path) : File(std::move(File)), Path(std::move(Path)) {}

  Descriptor File;
  std::string Path;
  off_t End = 0;
};

} // namespace ferry
