// What device code keeps of its debug information.
#pragma once

#include "utils/simulator/engine/lowering.h"

#include <llvm/IR/Module.h>

namespace ferry::sim {

/// The optimizer drops the line of an access that it moves or merges, and a report would then name
/// the directive. This gives such an access the line of its address, or of its value.
void restoreAccessLines(llvm::Function &F);

/// Gives each variable a copy that a debugger can read, with pointers as the host's addresses. Call
/// it before locals are promoted. The instructions that it adds are isForDebugger(), and stay as
/// they are.
void showVariables(llvm::Function &F, SiteTable &Table);
bool isForDebugger(const llvm::Instruction &I);

/// Makes the debug information of \p M, whose functions have come from a GPU's module, the host's.
void adoptDebugInfo(llvm::Module &M);

} // namespace ferry::sim
