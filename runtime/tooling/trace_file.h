// A JSON file of trace events that is whole after every write, so a crash loses nothing.
// What goes into a pipe is whole once finish() has been called.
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
  /// Nothing may be appended afterwards.
  Error finish();
  bool isPipe() const { return IsPipe; }

private:
  TraceFile(Descriptor File, std::string Path, bool IsPipe)
      : File(std::move(File)), Path(std::move(Path)), IsPipe(IsPipe) {}

  Error send(std::string_view Text);

  Descriptor File;
  std::string Path;
  /// Or a device, such as /dev/null: anything that cannot be rewritten.
  bool IsPipe;
  off_t End = 0;
};

} // namespace ferry
