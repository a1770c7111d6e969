// Variables that clang leaves on a stack, though other threads use them.
#pragma once

namespace llvm {
class AllocaInst;
class Function;
} // namespace llvm

namespace ferry::passes {

/// Clang leaves some variables that other threads use on the stack: those of a `copyprivate`
/// clause, a generic kernel's firstprivate arrays and structs and, under -g, a teams reduction's
/// copies. This makes them shared, and those that the front end has noted.
bool shareEscapingVariables(llvm::Function &F);

/// Moves \p Variable to where the team's threads can reach it, until its function returns.
void shareVariable(llvm::AllocaInst &Variable);

} // namespace ferry::passes
