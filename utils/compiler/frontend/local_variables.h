// Where a GPU keeps local variables and private copies.
//
// For most predefined allocators, clang makes one global of such a variable, which all threads
// share and which may be read-only. A GPU has one kind of memory for all of them, so these
// functions make it an ordinary variable again. They also note an alignment that clang would lose.
#pragma once

#include "utils/compiler/frontend/builder.h"

#include <clang/AST/StmtOpenMP.h>

namespace ferry::frontend {

/// \p Around is the innermost directive around the declaration, or null. A team's variable with
/// omp_pteam_mem_alloc stays in the team's shared memory.
void mendLocalVariable(const Builder &B, clang::VarDecl &Local,
                       const clang::OMPExecutableDirective *Around);

/// Also gives each copy storage of its own. \p IsInRegion says that a parallel construct is around
/// \p Directive, so that no other thread uses its copies.
void mendPrivateCopies(const Builder &B, clang::OMPExecutableDirective &Directive, bool IsInRegion);

/// Gives \p Local one of the annotations of passes/common/notes.h.
void annotate(const Builder &B, clang::VarDecl &Local, const llvm::Twine &Note);

} // namespace ferry::frontend
