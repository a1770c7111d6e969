// Inner reductions that only feed the teams reduction need no work of their own. Each thread adds
// to its own copy of the team's variables, and the teams reduction combines all copies at the end.
#pragma once

#include "utils/compiler/passes/kernels/draft.h"

namespace ferry::passes {

/// Defers all that a loop on the lanes reduces, if it can. \p Parts are the threads' values after
/// the loop.
bool deferToTeams(Draft &Kernel, llvm::ArrayRef<llvm::PHINode *> Parts,
                  llvm::ArrayRef<unsigned> Opcodes);

} // namespace ferry::passes
