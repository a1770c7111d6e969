#include "utils/compiler/passes/kernels/reduction_call.h"

#include "utils/compiler/passes/common/calls.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace ferry::passes {
namespace {

BranchInst *branchOn(CallInst &Call) {
  using namespace PatternMatch;
  auto *Branch = dyn_cast<BranchInst>(Call.getParent()->getTerminator());
  const bool IsUsual =
      Call.hasOneUse() && Branch && Branch->isConditional() &&
      match(Branch->getCondition(),
            m_OneUse(m_SpecificICmp(ICmpInst::ICMP_EQ, m_Specific(&Call), m_One()))) &&
      Branch->getSuccessor(0)->getSinglePredecessor();
  return IsUsual ? Branch : nullptr;
}

} // namespace

std::optional<ReductionCall> ReductionCall::of(CallInst &Call) {
  std::optional<ReductionList> List = ReductionList::of(Call);
  BranchInst *Branch = branchOn(Call);
  if (!List || !Branch || List->Combine->arg_size() != 2)
    return std::nullopt;
  return ReductionCall{std::move(*List), Branch};
}

SmallVector<BasicBlock *> ReductionCall::finish(const DominatorTree &Tree) const {
  SmallVector<BasicBlock *> Blocks;
  Tree.getDescendants(Branch->getSuccessor(0), Blocks);
  return Blocks;
}

void ReductionCall::replace(Value *Finishes) {
  auto *Test = cast<Instruction>(Branch->getCondition());
  Branch->setCondition(Finishes);
  Test->eraseFromParent();
  Call->eraseFromParent();
  for (const Item &Each : Items)
    Each.Listing->eraseFromParent();
}

SmallVector<CallInst *> teamsReductionsIn(Function &F) {
  SmallVector<CallInst *> Calls = callsIn(F, ReduceOverTeams);
  append_range(Calls, callsIn(F, "__ferry_teams_reduce_in_region"));
  return Calls;
}

} // namespace ferry::passes
