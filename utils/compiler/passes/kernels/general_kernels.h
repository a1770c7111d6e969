// What the link does for the kernels that stay on the general runtime.
#pragma once

#include <llvm/IR/Module.h>

namespace ferry::passes {

/// Adds the main thread's warp to a generic kernel's largest block. Stops the link if LLVM's OpenMP
/// optimizer has rewritten the kernel for another runtime.
void keepGeneral(llvm::Function &Kernel);

/// Passes the captures of a region that has more than abi::MaxCaptures as one.
bool packCaptures(llvm::Module &M);

} // namespace ferry::passes
