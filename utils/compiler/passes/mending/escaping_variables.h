// Variables that clang leaves on a stack, though other threads use them.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace ferry::passes {

/// Clang leaves some variables that other threads use on the stack: those of a `copyprivate`
/// clause, a generic kernel's firstprivate arrays and structs and, under -g, a teams reduction's
/// copies. This makes them shared.
bool shareEscapingVariables(llvm::Function &F);

} // namespace ferry::passes
