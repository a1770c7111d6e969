// `declare target` variables that their file or library does not export.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// Clang gives a static or hidden variable no offload entry, so the runtime would map a second
/// copy of it. In host code this adds the entry, and in device code it exports the variable.
bool pairLocalVariables(llvm::Module &M);

} // namespace ferry::passes
