// Mends how clang 22 takes device code from static libraries.
#pragma once

#include "utils/compiler/driver/request.h"

namespace ferry::wrapper {

/// Clang takes a library's device code again each time that it is named. This has later mentions go
/// through a linker script, which only the host's linker reads.
void hideRepeatedArchives(Request &R);

/// Clang is reliable only for the targets that some object of the link has: it looks for the others
/// by names that it has already freed.
///
/// Gives the paths of an empty object for each target that the request wants and one of its static
/// libraries has. They are in memory, and last as long as this process and what it becomes.
std::vector<std::string> objectsForArchivedTargets(const Request &R);

} // namespace ferry::wrapper
