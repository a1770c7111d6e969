// What the host's and the devices' compilations of a file must agree on.
#pragma once

#include "utils/compiler/frontend/builder.h"

#include <set>

namespace ferry::frontend {

/// In the host's compilation, leaves the notes Unit and LocalRegion. In a device's, copies them
/// from the host's IR.
void leaveUnitNotes(const Builder &B, const std::set<unsigned> &LocalRegionLines,
                    llvm::ArrayRef<std::string> FromHost);

/// What the host's compilation has left for this one. Empty on the host.
std::vector<std::string> readHostNotes(const Builder &B);

} // namespace ferry::frontend
