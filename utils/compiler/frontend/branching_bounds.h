// Bounds and subscripts that need a branch, as `n > 0 ? n : 1` or a call that may throw does. Clang
// makes broken code of those in `target data`, and crashes on them in a mapper. Any expression of
// a clause counts, also one that carries a list of sections.
#pragma once

#include "utils/compiler/frontend/clauses.h"

namespace ferry::frontend {

/// Works them out in front of the directive. Gives what is to take the directive's place.
clang::Stmt *hoistBounds(const Builder &B, clang::OMPTargetDataDirective &Directive);

/// Moves each to a function that takes the address of the mapper's variable.
void outlineBounds(const Builder &B, clang::OMPDeclareMapperDecl &Mapper);

} // namespace ferry::frontend
