// Finds the code in which a thread waits for another, with a loop of the program's own or on a
// lock.
#pragma once

#include "utils/compiler/passes/common/calls.h"

#include <llvm/IR/PassManager.h>

namespace ferry::passes {

/// The program's functions that do so themselves. A loop that retries an update, or that also ends
/// after some number of rounds, does not wait.
FunctionSet functionsThatWait(llvm::Module &M, llvm::FunctionAnalysisManager &Analyses);

} // namespace ferry::passes
