// Clang 22 takes a static library's device code reliably only for the targets that some object of
// the link has: it looks for the others by names that it has already freed.
#pragma once

#include "utils/compiler/driver/request.h"

namespace ferry::wrapper {

/// The paths of an empty object for each target that the request wants and one of its static
/// libraries has. They are in memory, and last as long as this process and what it becomes.
std::vector<std::string> objectsForArchivedTargets(const Request &R);

} // namespace ferry::wrapper
