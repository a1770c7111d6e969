// Where the program has called from, for calls that pass no source location. Any thread.
#pragma once

#include <string>

namespace ferry {

/// The innermost return address on this thread's stack that is not Ferry's.
const void *programsCaller();

/// "file:line" if the binary has lines and a symbolizer is installed, else "binary+0xoffset". It
/// starts a process, so it is for errors only.
std::string describeCall(const void *ReturnAddress);

} // namespace ferry
