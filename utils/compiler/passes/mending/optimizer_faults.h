// Keeps LLVM's optimizers from miscompiling GPU code.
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

/// The optimizer replaces a parameter by the global that all callers pass, and goes on believing
/// that the function touches only its parameters. It concludes that calls do nothing, and deletes
/// them.
///
/// This drops that belief beforehand. Later passes infer it again where it still holds.
bool forgetArgumentOnlyEffects(llvm::Function &F);

/// The optimizer converts a kernel to SPMD mode on the assumption that its team variables move to
/// shared memory. Each thread then gets its own copy of one that was too large to move.
///
/// This keeps such a kernel generic, with a call that the optimizer cannot see into before the
/// link.
bool keepLargeTeamVariablesGeneric(llvm::Function &F);

/// The optimizer believes that these calls start no parallel region, though they run tasks. It
/// knows them by name, so this uses the runtime's other names for them.
bool revealTasksRegions(llvm::Function &F);

/// Drops full debug information, which objects built with -O0 -g have. ptxas refuses to optimize
/// code with it.
bool dropFullDebugInfo(llvm::Module &M);

} // namespace ferry::passes
