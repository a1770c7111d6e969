// Variables that are private to a region or a team, and that its threads share.
#pragma once

#include "utils/compiler/frontend/builder.h"

#include <clang/AST/StmtOpenMP.h>

namespace ferry::frontend {

/// Where `target` or `teams` holds only a parallel construct, clang has every GPU thread run both,
/// with copies of its own of their private and reduction variables. If the threads write one, this
/// keeps the kernel generic, so that one thread makes the variables and the others share them.
void keepTeamVariablesShared(const Builder &B, clang::OMPExecutableDirective &Directive);

/// Clang takes `teams loop` inside `target` for a parallel construct, and has every GPU thread run
/// the team's iterations. This keeps the kernel generic, so that one thread runs them.
void keepTeamsLoopGeneric(const Builder &B, clang::OMPExecutableDirective &Directive);

/// Clang looks for the variables that threads may share in the body of a teams region, and in that
/// of `teams loop` sees only a closed parallel region. This shows it the loop.
void revealLoopVariables(clang::OMPLoopDirective &TeamsLoop);

/// A scalar that no clause names is private to a region, and shared within it. Clang copies it for
/// each thread instead. Where the threads use it as a shared one, by writing it in an `atomic`,
/// `critical` or `single` construct or the like, this maps a temporary copy in its place. Gives the
/// declarations of those copies, which must come before the region.
llvm::SmallVector<clang::Stmt *> shareImplicitScalars(const Builder &B,
                                                      clang::OMPExecutableDirective &Region);

} // namespace ferry::frontend
