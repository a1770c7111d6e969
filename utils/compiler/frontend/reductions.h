// Reductions of every type and length.
#pragma once

#include "utils/compiler/frontend/builder.h"

#include <clang/AST/StmtOpenMP.h>

namespace ferry::frontend {

/// Clang refuses arrays of run-time length for NVIDIA's GPUs, in reductions too, though it can make
/// their code. This lifts the refusal.
void allowRunTimeLengths(const clang::ASTContext &Context);

/// On a CPU, has the threads combine wide and complex numbers under a lock, since their atomics
/// need a library that programs do not link. On a GPU, prepares arrays of run-time length and
/// objects that own memory for passes/mending/reductions_in_turn.h.
void mendReductions(const Builder &B, clang::OMPExecutableDirective &Directive);

/// For a directive in a target region. No GPU has this arithmetic, and AMD's back end would crash.
void refuseLongDoubleReductions(const Builder &B, const clang::OMPExecutableDirective &Directive);

} // namespace ferry::frontend
