// Running another program, with no shell in between. Any thread may call these.
#pragma once

#include "support/files.h"

#include <array>

namespace ferry {

/// The program, as a path or a name on PATH, and its arguments.
using CommandLine = std::vector<std::string>;

struct ChildSetup {
  /// Standard input, output and error. With -1, the child gets this process's.
  std::array<int, 3> Files{-1, -1, -1};
  char *const *Environment = environ;
};

/// Gives the status as waitpid() does. It is zero if something else has reaped the child.
Expected<int> runChild(const CommandLine &Words, const ChildSetup &Setup = {});

/// The standard output of a program that succeeds.
Expected<Blob> outputOf(const CommandLine &Words);

/// For use inside somebody else's program: \p Words gets \p Input, and none of the process's files
/// or settings. It gives the standard output, or a failure that holds what the tool said.
Expected<Blob> runFilter(const CommandLine &Words, ByteSpan Input);

} // namespace ferry
