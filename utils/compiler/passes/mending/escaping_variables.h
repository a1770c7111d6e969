// Variables that clang leaves on a stack, though other threads use them.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace ferry::passes {

/// Clang leaves some variables that other threads use on the stack: those of a `copyprivate` clause
/// and, under -g, a teams reduction's copies that a region captures. This makes them shared.
bool shareEscapingVariables(llvm::Function &F);

} // namespace ferry::passes
