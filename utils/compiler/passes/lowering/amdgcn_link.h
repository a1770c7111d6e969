// What a link of AMD code needs.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// The device runtime is built for no wave size, and would get the processor's default. This gives
/// it that of the program's files, which must agree.
bool matchWaveSize(llvm::Module &M);

/// Unless it can follow every call, the back end asks the host for all of the services that ROCm's
/// `ockl` library might use. Nothing else uses them.
bool declineHostServices(llvm::Module &M);

/// The linker splits the module to use every core, and would then embed the IR of each piece. The
/// simulator and the JIT need it whole, so this embeds it first, in the linker's stead.
bool embedWholeModule(llvm::Module &M);

} // namespace ferry::passes
