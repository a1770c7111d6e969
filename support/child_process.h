// Running a tool from inside somebody else's program.
#pragma once

#include "support/files.h"

namespace ferry {

/// Gives \p Input to \p Command, whose first word is a path, and returns its standard output. Both
/// are files in memory, so no folder is needed. The failure holds what the tool said.
/// Threads: any.
Expected<Blob> runFilter(const std::vector<std::string> &Command, ByteSpan Input);

} // namespace ferry
