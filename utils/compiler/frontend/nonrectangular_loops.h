// `lastprivate` on collapsed loops whose inner bounds depend on an outer variable.
#pragma once

#include "utils/compiler/frontend/builder.h"

#include <clang/AST/StmtOpenMP.h>

namespace ferry::frontend {

/// Clang runs such a nest as the rectangle around it, skips the iterations outside the nest, and
/// takes the values from the thread that has the rectangle's last. This moves the nest's last
/// iteration to that place, and gives the loops' own variables their sequential values.
void mendNonrectangularNest(const Builder &B, clang::OMPLoopDirective &Loop);

} // namespace ferry::frontend
