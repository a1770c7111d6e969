// The firstprivate variables of `nowait` regions, in host code.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// Clang copies a deferred region's firstprivate arrays, structs and lambdas into its task, but
/// lists the originals for the runtime, which reads them after they may have changed or gone. This
/// points the task's lists at the task's copies.
bool listTheTasksCopies(llvm::Module &M);

} // namespace ferry::passes
