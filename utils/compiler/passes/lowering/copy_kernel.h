// The kernel that copies strided sections, for the files that have any.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// In GPU code, defines the kernel. In host code, lists it among the offload entries.
bool addCopyKernel(llvm::Module &M);

} // namespace ferry::passes
