// Keeps LLVM's optimizers and ptxas from miscompiling or refusing GPU code.
#pragma once

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace ferry::passes {

/// The optimizer turns accesses to a struct that was passed by value into accesses to the stack.
/// The inliner may then drop the copy and use the caller's struct, which can be anywhere.
///
/// This makes an access generic again unless it is plainly to the function's own stack. It runs
/// between the two; the back end infers address spaces anew.
bool keepByValueAccessGeneric(llvm::Function &F);

/// Drops full debug information, which objects built with -O0 -g have. ptxas refuses to optimize
/// code with it.
bool dropFullDebugInfo(llvm::Module &M);

/// ptxas cannot read a file's name that has a double quote. It gets a single one.
bool unquoteFileNames(llvm::Module &M);

/// Libraries such as Eigen put comments in x86 assembly code, whose syntax ptxas refuses.
bool dropAssemblyComments(llvm::Function &F);

} // namespace ferry::passes
