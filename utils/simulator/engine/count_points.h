// Makes device code report the points that warp_replay.h counts.
#pragma once

#include "utils/simulator/engine/lowering.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DebugLoc.h>

namespace llvm {
class BasicBlock;
class Instruction;
} // namespace llvm

namespace ferry::sim {

class CountPlanner {
public:
  /// Call it before the engine adds or removes any of the instructions of \p F.
  void takeStock(llvm::Function &F, const Dialect &Vendor);

  /// Call it before the \p Original instructions of \p F are lowered. It leaves alone a function
  /// of which no stock was taken.
  void instrument(llvm::Function &F, llvm::ArrayRef<llvm::Instruction *> Original,
                  SiteTable &Table);

private:
  class FunctionPlanner;
  struct Stock {
    /// The number of instructions in each run from one line.
    /// Not DebugLoc, which must not outlive the module's context.
    std::vector<std::pair<const llvm::DILocation *, uint32_t>> Runs;
    uint32_t Barriers = 0, Atomics = 0;
  };

  using Stocks = llvm::DenseMap<const llvm::BasicBlock *, Stock>;

  /// By function, since a later one's blocks may get the addresses of those that were compiled.
  llvm::DenseMap<const llvm::Function *, Stocks> Waiting;
  uint32_t LastOrder = 0;
};

} // namespace ferry::sim
