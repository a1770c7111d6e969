// Small firstprivate structs, arrays and lambdas that travel with the launch.
//
// Clang passes each by its address, so the host has to copy it to the device first. A kernel that
// only reads such a copy gets a twin that takes its words as parameters. The original stays, for
// runtimes that do not know of the twin.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// Moves the front end's notes onto the parameters.
bool markPrivateParameters(llvm::Module &M);
/// After all inlining: adds the twins.
bool addCarryingKernels(llvm::Module &M);

} // namespace ferry::passes
