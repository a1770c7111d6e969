// On AMD, clang has a function return an object through a pointer into the stack. The object may as
// well be in the heap, in a global variable, or in a variable that threads share.
#pragma once

#include <llvm/IR/Module.h>

namespace ferry::passes {

/// Makes those pointers generic.
bool returnObjectsAnywhere(llvm::Module &M);

/// At the link: stops it if a file without that change calls one that has it, or the other way.
bool requireSameReturns(llvm::Module &M);

} // namespace ferry::passes
