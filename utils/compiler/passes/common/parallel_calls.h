// The calls that start parallel regions on the general runtime.
#pragma once

#include "utils/compiler/passes/common/calls.h"

namespace ferry::passes {

inline constexpr llvm::StringRef StartRegion = "__kmpc_parallel_60";
struct RegionArgument {
  enum : uint8_t { Condition = 2, NumThreads, Body = 5, Wrapper, Captures, CaptureCount };
};

/// Memory that other threads of the team can reach.
llvm::Value *allocateShared(llvm::IRBuilder<> &Builder, llvm::Value *Bytes);
void freeShared(llvm::IRBuilder<> &Builder, llvm::Value *Block, llvm::Value *Bytes);

/// Adds the rest of \p Body's arguments to its first two, from the array \p Captures.
void loadCaptures(llvm::IRBuilder<> &Builder, const llvm::Function &Body, llvm::Value *Captures,
                  llvm::SmallVectorImpl<llvm::Value *> &Arguments);

/// Lets workers run a region whose only capture is the address of \p Bytes on the caller's stack.
void openToWorkers(llvm::CallInst &Start, uint64_t Bytes);

} // namespace ferry::passes
