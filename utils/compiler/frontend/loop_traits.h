// What the lowering of kernels must know of a loop that is dealt to teams.
#pragma once

#include "utils/compiler/frontend/builder.h"

#include <clang/AST/StmtOpenMP.h>

namespace ferry::frontend {

/// If \p Loop is dealt to teams and has any of the traits in notes.h, has clang pass them to
/// notes::LoopTraitsCall just before it asks for the team's share. \p Kernel is the target
/// directive around the loop, which may be the loop itself, or null if the function has none.
void noteLoopTraits(const Builder &B, clang::OMPLoopDirective &Loop,
                    const clang::OMPExecutableDirective *Kernel);

} // namespace ferry::frontend
