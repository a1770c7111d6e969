// Handing a command to clang.
#pragma once

#include "support/child_process.h"
#include "utils/compiler/driver/request.h"

namespace ferry::wrapper {

/// The descriptor of a new file, which lasts as long as this process and those that it starts or
/// becomes. Throws UsageError.
int fileInMemory(ByteSpan Contents);
/// The name under which those processes open \p File.
std::string pathOf(int File);

/// Gives this process the standard input and the settings that clang is to inherit.
void prepareProcess(const Request &R);

/// With the arguments in a response file if they are too long for a command line.
CommandLine commandOf(const std::string &Program, const std::vector<std::string> &Arguments);

/// Throws UsageError if the program cannot be run.
[[noreturn]] void become(CommandLine Command);

} // namespace ferry::wrapper
