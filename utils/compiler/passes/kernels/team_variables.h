// The variables of a kernel's sequential code.
//
// One that no region writes has the same value in every thread, so each thread keeps a copy, most
// often in registers. The others go to shared memory.
#pragma once

#include "utils/compiler/passes/kernels/draft.h"

namespace ferry::passes {

/// Pins all variables that the kernel has so far.
void pinVariables(Draft &Kernel);
void pin(llvm::AllocaInst &Variable);
void unpin(llvm::AllocaInst &Variable);
bool isPinned(const llvm::Value &Object);

struct Usage {
  llvm::SmallVector<llvm::Instruction *> Reads, Writes;
  /// With the instructions that let its address out.
  llvm::SmallVector<llvm::Instruction *> All;
  /// There may be other accesses.
  bool Escapes = false;
  /// It cannot be split into registers as it stands.
  bool IsIndexed = false;
};
Usage usageOf(const Draft &Kernel, llvm::AllocaInst &Variable);

llvm::SmallVector<const llvm::Value *> objectsBehind(const llvm::Value &Address);
bool isOnStack(const llvm::Value &Address);
/// Whether every thread may run \p I as part of sequential code. It then writes nothing but its
/// own copies of variables, and gives all threads the same result.
bool isRepeatable(const Draft &Kernel, const llvm::Instruction &I);

} // namespace ferry::passes
