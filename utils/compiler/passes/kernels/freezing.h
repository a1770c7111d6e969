// The link lowers kernels from the code that clang or flang wrote, in which each construct has one
// known form. So a file's optimizer must leave that code alone.
#pragma once

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace ferry::passes {

/// Makes the functions that hold OpenMP constructs `optnone`.
bool freezeConstructs(llvm::Module &M);
/// At the link: whether \p F was frozen. What was compiled without optimization never is.
bool isFrozen(const llvm::Function &F);
/// Lets the optimizer at \p F.
void thaw(llvm::Function &F);

/// LLVM's OpenMP optimizer would rewrite the kernels first, and takes minutes over a few of them.
bool turnOffOpenMpOptimizer(llvm::Module &M);

} // namespace ferry::passes
