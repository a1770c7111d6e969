// A GPU thread's stack is private, so clang asks the runtime for each local variable whose address
// is taken. Few of them are ever used by another thread.
#pragma once

#include <llvm/IR/Instructions.h>

namespace ferry::passes {

inline constexpr llvm::StringRef AllocateShared = "__kmpc_alloc_shared";

/// Moves to the stack the variables that no other thread can use.
bool moveVariablesToStack(llvm::Function &F);

// These take a call of AllocateShared.

/// Nothing unless the size is a constant, and the function itself frees the block.
std::optional<uint64_t> fixedSizeOf(const llvm::CallInst &Allocation);
/// Whether it fits the stack, and no other thread can use it.
bool staysInThread(const llvm::CallInst &Allocation);
/// It has a fixedSizeOf().
void moveToStack(llvm::CallInst &Allocation);
void replaceAllocation(llvm::CallInst &Allocation, llvm::Value &Memory);

} // namespace ferry::passes
