#include "utils/simulator/engine/step_plan.h"

#include "utils/simulator/engine/lowering.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace ferry::sim {
namespace {

/// Null for an indirect call, and for any other instruction.
const Function *calleeOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call ? dyn_cast<Function>(Call->getCalledOperand()) : nullptr;
}

bool isIndirectCall(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && !Call->isInlineAsm() && !calleeOf(I);
}

/// Whether it can matter to \p I that other lanes have run before.
bool meetsOtherLanes(const Instruction &I) {
  if (const Value *Pointer = getLoadStorePointerOperand(&I)) {
    unsigned Space = Pointer->getType()->getPointerAddressSpace();
    return Space != LocalAddressSpace && Space != ConstantAddressSpace &&
           !isa<AllocaInst>(getUnderlyingObject(Pointer));
  }
  if (const auto *Intrinsic = dyn_cast<IntrinsicInst>(&I))
    return !Intrinsic->isAssumeLikeIntrinsic() && I.mayReadOrWriteMemory();
  return isa<CallInst, AtomicRMWInst, AtomicCmpXchgInst>(I);
}

/// Adds those of \p New that \p Belongs picks, and their callers.
void addWithCallers(SetVector<const Function *> &Functions, ArrayRef<Function *> New,
                    function_ref<bool(const Function &)> Belongs) {
  const size_t First = Functions.size();
  for (const Function *F : New)
    if (Belongs(*F))
      Functions.insert(F);
  for (size_t Next = First; Next < Functions.size(); ++Next)
    for (const User *U : Functions[Next]->users())
      if (const auto *Call = dyn_cast<CallInst>(U); Call && calleeOf(*Call) == Functions[Next])
        Functions.insert(Call->getFunction());
}

} // namespace

class StepPlanner::FunctionPlanner {
public:
  FunctionPlanner(StepPlanner &Whole, Function &F) : Whole(Whole), F(F), Dominators(F) {
    Cycles.compute(F);
    for (BasicBlock &Block : F)
      if (any_of(Block, [&](const Instruction &I) { return Whole.isStep(I); }))
        for (const Cycle *C = Cycles.getCycle(&Block); C; C = C->getParentCycle())
          CyclesWithSteps.insert(C);
  }

  StepPlan run() {
    Order = orderBlocks(rateBlocks());
    planWithin(nullptr);
    return std::move(Plan);
  }

private:
  using Ratings = DenseMap<const BasicBlock *, uint32_t>;

  /// The compiler chooses which side of a branch runs first, so a side that waits for the other
  /// may hang. To make it hang, a block is rated by how many waits can follow.
  Ratings rateBlocks() const {
    Ratings Rating;
    for (BasicBlock *Block : post_order(&F)) {
      uint32_t Waits = 0;
      for (BasicBlock *Next : successors(Block))
        Waits = std::max(Waits, Rating.lookup(Next));
      const Cycle *C = Cycles.getCycle(Block);
      Waits += C && C->getHeader() == Block && CyclesWithSteps.contains(C);
      Waits += count_if(*Block, [&](const Instruction &I) {
        return isIndirectCall(I) || Whole.Waiting.contains(calleeOf(I));
      });
      Rating[Block] = Waits;
    }
    // So may a side that ends the wave come before the other has done its work.
    for (BasicBlock &Block : F)
      if (isa<UnreachableInst>(Block.getTerminator()))
        Rating[&Block] = UINT32_MAX;
    return Rating;
  }

  /// A reverse post-order in which the successor with the higher rating comes first.
  std::vector<BasicBlock *> orderBlocks(const Ratings &Rating) const {
    std::vector<BasicBlock *> Finished;
    DenseSet<BasicBlock *> Seen;
    std::vector<std::pair<BasicBlock *, SmallVector<BasicBlock *, 2>>> Path;
    auto Enter = [&](BasicBlock *Block) {
      if (!Seen.insert(Block).second)
        return;
      SmallVector<BasicBlock *, 2> Next(successors(Block));
      std::ranges::sort(Next,
                        [&](auto *A, auto *B) { return Rating.lookup(A) > Rating.lookup(B); });
      Path.emplace_back(Block, std::move(Next));
    };
    for (Enter(&F.getEntryBlock()); !Path.empty();) {
      if (!Path.back().second.empty()) {
        Enter(Path.back().second.pop_back_val());
        continue;
      }
      Finished.push_back(Path.back().first);
      Path.pop_back();
    }
    std::ranges::reverse(Finished);
    return Finished;
  }

  /// Plans the blocks of \p Outer, or of the function, so that each inner cycle is in one piece.
  void planWithin(const Cycle *Outer) {
    for (BasicBlock *Block : Order) {
      if (Passed.contains(Block) || (Outer && !Outer->contains(Block)))
        continue;
      const Cycle *Inner = Cycles.getCycle(Block);
      if (Inner == Outer) {
        planBlock(*Block, Outer && Outer->getHeader() == Block);
        continue;
      }
      while (Inner->getParentCycle() != Outer)
        Inner = Inner->getParentCycle();
      if (CyclesWithSteps.contains(Inner))
        planLoop(*Inner);
      else
        planFreeLoop(*Inner);
    }
  }

  /// The stop at the header has the loop's highest number, so an iteration ends before the next.
  void planLoop(const Cycle &Loop) {
    size_t Header = Plan.Stops.size();
    Plan.Stops.emplace_back(&*Loop.getHeader()->getFirstInsertionPt(), 0);
    planWithin(&Loop);
    Plan.Stops[Header].second = ++Whole.LastStep;
  }

  /// Each lane runs a loop without steps by itself, so any stop has to come before it.
  void planFreeLoop(const Cycle &Loop) {
    if (passedOnEntry(*Loop.getHeader()) != Whole.LastStep) {
      SetVector<BasicBlock *> Outside;
      for (BasicBlock *From : predecessors(Loop.getHeader()))
        if (!Loop.contains(From))
          Outside.insert(From);
      stopBefore(
          *SplitBlockPredecessors(Loop.getHeader(), Outside.getArrayRef(), "")->getTerminator());
    }
    for (const BasicBlock *Block : Loop.blocks())
      Passed[Block] = Whole.LastStep;
  }

  void planBlock(BasicBlock &Block, bool StartsWithStop) {
    uint32_t Known = StartsWithStop ? Whole.LastStep : passedOnEntry(Block);
    for (Instruction &I : Block) {
      bool IsStep = Whole.isStep(I);
      if (Whole.CrossLaneBuiltins.contains(calleeOf(I))) {
        Known = Plan.Calls[&I] = ++Whole.LastStep;
        continue;
      }
      // A lane that has skipped a step must not see or change memory ahead of those that take it.
      if ((IsStep && !isa<CallInst>(I)) || (Known != Whole.LastStep && meetsOtherLanes(I)))
        Known = stopBefore(I);
      if (IsStep && isa<CallInst>(I))
        Plan.Calls[&I] = ++Whole.LastStep;
    }
    Passed[&Block] = Known;
  }

  uint32_t stopBefore(Instruction &I) {
    return Plan.Stops.emplace_back(&I, ++Whole.LastStep).second;
  }

  uint32_t passedOnEntry(const BasicBlock &Block) const {
    const DomTreeNode *Above = Dominators.getNode(&Block)->getIDom();
    return Above ? Passed.lookup(Above->getBlock()) : Whole.LastStep;
  }

  StepPlanner &Whole;
  Function &F;
  DominatorTree Dominators;
  CycleInfo Cycles;
  SmallPtrSet<const Cycle *, 8> CyclesWithSteps;
  std::vector<BasicBlock *> Order;
  /// For each planned block, the last step that the whole wave has reached when a lane leaves it.
  DenseMap<const BasicBlock *, uint32_t> Passed;
  StepPlan Plan;
};

StepPlanner::StepPlanner(Module &M, const Dialect &Vendor) {
  for (const Function &F : M)
    if (F.isDeclaration())
      if (std::optional<Builtin> Found = Vendor.findFunction(F.getName());
          Found && Found->CrossesLanes)
        CrossLaneBuiltins.insert(&F);
}

void StepPlanner::add(ArrayRef<Function *> New) {
  addWithCallers(WithSteps, New, [&](const Function &F) {
    return any_of(instructions(F), [&](const Instruction &I) { return isStep(I); });
  });
  addWithCallers(Waiting, New, [&](const Function &F) {
    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
    FindFunctionBackedges(F, BackEdges);
    return (WithSteps.contains(&F) && !BackEdges.empty()) ||
           any_of(instructions(F),
                  [&](const Instruction &I) { return Waiting.contains(calleeOf(I)); });
  });
}

bool StepPlanner::isStep(const Instruction &I) const {
  if (isa<CallInst>(I))
    return isIndirectCall(I) || CrossLaneBuiltins.contains(calleeOf(I)) ||
           WithSteps.contains(calleeOf(I));
  if (const auto *Load = dyn_cast<LoadInst>(&I); Load && Load->isUnordered())
    return false;
  return (I.isAtomic() || I.isVolatile()) && meetsOtherLanes(I);
}

StepPlan StepPlanner::plan(Function &F) {
  return WithSteps.contains(&F) ? FunctionPlanner(*this, F).run() : StepPlan();
}

} // namespace ferry::sim
