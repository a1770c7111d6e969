// Source lines of host code, from its debug information. Thread-safe.
#pragma once

#include <string>

namespace ferry::checker {

/// "file:line" of the innermost call on this thread's stack that is the program's own, or empty.
std::string programsPlace();

} // namespace ferry::checker
