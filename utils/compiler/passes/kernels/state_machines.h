// Workers would call a region through a pointer. The back end would then size every generic kernel
// for all regions of its image, and give it a stack of unknown depth.
#pragma once

#include <llvm/IR/Module.h>

namespace ferry::passes {

/// Numbers the regions that workers run, and has each generic kernel call its own by name.
bool callRegionsDirectly(llvm::Module &M);

} // namespace ferry::passes
