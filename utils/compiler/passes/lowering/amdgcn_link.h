// What a link of AMD code needs.
#pragma once

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace ferry::passes {

/// The device runtime is built for no wave size, and would get the processor's default. This gives
/// it that of the program's files, which must agree.
bool matchWaveSize(llvm::Module &M);

/// Unless it can follow every call, the back end asks the host for all of the services that ROCm's
/// `ockl` library might use. Nothing else uses them.
bool declineHostServices(llvm::Module &M);

/// Where workers no longer call a parallel region through its wrapper, the wrapper's address lives
/// on as a token. No kernel reaches its code, so the shared memory in it gets no place, and the
/// back end warns. This removes that code.
bool emptyUncalledWrappers(llvm::Module &M);

/// A barrier that no access precedes orders nothing. That is what is left of a simple kernel's
/// prologue, and the optimizer removes it only for NVIDIA.
bool dropLeadingBarrier(llvm::Function &F);

} // namespace ferry::passes
