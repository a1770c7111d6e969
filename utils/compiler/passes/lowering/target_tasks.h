// The tasks of `nowait` constructs, in host code.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// Tells the runtime which tasks only call an entry point. It can run those while their
/// predecessors are still on the device. A construct's false `if` clause makes another kind of
/// task, which must wait for them.
bool describeTargetTasks(llvm::Module &M);

} // namespace ferry::passes
