// Gives fibers the one program counter of a wave that runs in lock-step.
//
// The places where lanes can tell one another's progress are numbered in the order in which a wave
// passes them: both sides of a branch before what follows, all of a loop before its next iteration,
// and that before its exits. A lane stops at each, and the lanes at the lowest number go on.
#pragma once

#include "utils/simulator/engine/dialect.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

namespace ferry::sim {

struct StepPlan {
  /// Lanes stop before each of these instructions. Two stops before the same one are in order.
  std::vector<std::pair<llvm::Instruction *, uint32_t>> Stops;
  /// The builtins that stop lanes by themselves, and the calls of functions that have steps.
  llvm::DenseMap<const llvm::Instruction *, uint32_t> Calls;
};

class StepPlanner {
public:
  StepPlanner(llvm::Module &M, const Dialect &Vendor);

  /// None of \p New is lowered yet, and all that they call is among them or was added before.
  void add(llvm::ArrayRef<llvm::Function *> New);

  /// May add blocks to \p F. No two functions get the same number.
  StepPlan plan(llvm::Function &F);

private:
  class FunctionPlanner;
  using FunctionSet = llvm::SetVector<const llvm::Function *>;

  bool isStep(const llvm::Instruction &I) const;

  FunctionSet CrossLaneBuiltins;
  FunctionSet WithSteps;
  /// Those of WithSteps that may also loop, and so wait for another thread.
  FunctionSet Waiting;
  uint32_t LastStep = 0;
};

} // namespace ferry::sim
