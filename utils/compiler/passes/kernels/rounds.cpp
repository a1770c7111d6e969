#include "utils/compiler/passes/kernels/rounds.h"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// Has the idle lanes skip the code from \p First up to \p End, and all lanes wait there.
void confine(Instruction &First, Instruction &End, Value *IsBusy) {
  BasicBlock *Before = First.getParent(), *Work = SplitBlock(Before, &First),
             *Rest = SplitBlock(End.getParent(), &End);
  ReplaceInstWithInst(Before->getTerminator(), BranchInst::Create(Work, Rest, IsBusy));
  IRBuilder<> Builder(&End);
  Draft::barrier(Builder);
}

/// Adds the phis for values that idle lanes do not compute.
void repairUses(BasicBlock &Header) {
  const DominatorTree Tree(*Header.getParent());
  SmallVector<Instruction *> Values;
  for (BasicBlock &Block : *Header.getParent())
    if (Tree.properlyDominates(&Header, &Block))
      append_range(Values, make_pointer_range(Block));
  for (Instruction *Each : Values) {
    SmallVector<Use *> Unreached;
    for (Use &By : Each->uses())
      if (!Tree.dominates(Each, By))
        Unreached.push_back(&By);
    if (Unreached.empty())
      continue;
    SSAUpdater Phis;
    Phis.Initialize(Each->getType(), "");
    Phis.AddAvailableValue(&Header, PoisonValue::get(Each->getType()));
    Phis.AddAvailableValue(Each->getParent(), Each);
    for (Use *By : Unreached)
      Phis.RewriteUse(*By);
  }
}

} // namespace

void makeRounds(const CountedLoop &Loop, Value *Count, const Pace &Kept) {
  PHINode &First = *Loop.Index;
  BasicBlock &Header = *First.getParent();
  Instruction *Back = Loop.latch()->getTerminator();
  Back->setMetadata(LLVMContext::MD_loop, nullptr);
  Loop.Blocks->setLoopAlreadyUnrolled();

  IRBuilder<> Builder(&Header, Header.getFirstInsertionPt());
  const auto Least = [&](Value *A, Value *B) {
    return Builder.CreateBinaryIntrinsic(Intrinsic::umin, A, B);
  };
  Value *Lane = Builder.CreateZExt(Draft::threadId(Builder), First.getType());
  Value *Own = Builder.CreateAdd(&First, Lane);
  First.replaceUsesWithIf(Own, [&](const Use &By) { return By.getUser() != Own; });
  Value *Lanes = Builder.CreateZExt(Least(Draft::threads(Builder), Builder.getInt32(Kept.Lanes)),
                                    First.getType());
  Value *Taken = Least(Builder.CreateSub(Count, &First), Lanes);
  Value *IsBusy = Builder.CreateICmpULT(Lane, Taken);
  Loop.Test->setCondition(Builder.CreateICmpULT(&First, Count));

  Builder.SetInsertPoint(Back);
  Value *Next = Builder.CreateNUWAdd(&First, Taken);
  for (PHINode &Each : Header.phis()) {
    Use &Carried = Each.getOperandUse(Each.getBasicBlockIndex(Back->getParent()));
    Carried = &Each == &First ? Next : Builder.CreateSelect(IsBusy, Carried, &Each);
  }

  FoldSingleEntryPHINodes(Loop.Test->getSuccessor(0));
  SmallVector<Instruction *> Cuts{&Loop.Test->getSuccessor(0)->front()};
  for (Instruction *Store : Kept.Stores)
    Cuts.append({Store, Store->getNextNode()});
  Cuts.push_back(cast<Instruction>(Next));
  for (const auto [From, To] : zip(Cuts, drop_begin(Cuts)))
    if (From != To)
      confine(*From, *To, IsBusy);
  repairUses(Header);
}

} // namespace ferry::passes
