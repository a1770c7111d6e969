// What `atomic compare capture` captures.
#pragma once

#include "utils/compiler/frontend/builder.h"

#include <clang/AST/StmtOpenMP.h>

namespace ferry::frontend {

/// Clang gets the new value wrong, gives -1 for a true comparison, and does not convert to the type
/// of `v`. So the directive now captures only the old value and the outcome, in variables that suit
/// it, and plain code derives the rest. Gives what is to take the directive's place.
clang::Stmt *mendCompareCapture(const Builder &B, clang::OMPAtomicDirective &Atomic);

} // namespace ferry::frontend
