// How collapsed loops get their indices from the number of the iteration.
#pragma once

#include "utils/compiler/frontend/builder.h"

#include <clang/AST/StmtOpenMP.h>

namespace ferry::frontend {

/// Clang divides the iteration's number by products of the inner loops' counts, which may overflow
/// 32 bits. This takes the indices as the digits of that number instead, innermost first: each is a
/// 64-bit unsigned remainder by one loop's count, and the outermost is the last quotient.
void splitCollapsedIndex(const Builder &B, clang::OMPLoopDirective &Loop);

} // namespace ferry::frontend
