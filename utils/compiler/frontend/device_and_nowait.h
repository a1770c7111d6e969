// Clauses whose values clang does not honour.
#pragma once

#include "utils/compiler/frontend/builder.h"

#include <clang/AST/StmtOpenMP.h>

namespace ferry::frontend {

/// To the runtime, device -1 means that there was no clause. This passes `omp_initial_device` as
/// the host's other number.
void mendDeviceClause(const Builder &B, clang::OMPExecutableDirective &Directive);

/// Clang ignores the condition of `nowait`. Gives what is to take the directive's place.
clang::Stmt *mendNowait(const Builder &B, clang::OMPExecutableDirective &Directive);

} // namespace ferry::frontend
