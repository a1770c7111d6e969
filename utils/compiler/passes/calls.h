// Which functions of a linked image may lead to which.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>

namespace ferry::wrapper {

using FunctionSet = llvm::SetVector<llvm::Function *>;

/// Adds the functions whose code names \p Used.
void addUsers(llvm::Value &Used, FunctionSet &Found);

/// Whether any code could call \p F through a pointer. A function that is only handed to the
/// runtime counts as called by the code that hands it over.
bool escapes(const llvm::Function &F);

/// Adds every function that may lead to one in the set.
void addCallers(FunctionSet &Found);

} // namespace ferry::wrapper
