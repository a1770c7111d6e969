#include "utils/compiler/passes/kernels/steps.h"

#include "utils/compiler/passes/kernels/deferral.h"
#include "utils/compiler/passes/kernels/lane_loop.h"
#include "utils/compiler/passes/kernels/record.h"
#include "utils/compiler/passes/kernels/team_variables.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace ferry::passes {
namespace {

Value *countOf(const CountedLoop &Counted) {
  const auto &Test = *cast<ICmpInst>(Counted.Test->getCondition());
  IRBuilder<> Builder(Counted.before()->getTerminator());
  Value *Bound = Test.getOperand(1), *Zero = Constant::getNullValue(Bound->getType());
  return Builder.CreateSelect(
      Builder.CreateICmp(Test.getPredicate(), Zero, Bound),
      Builder.CreateAdd(Bound,
                        ConstantInt::get(Bound->getType(), ICmpInst::isLE(Test.getPredicate()))),
      Zero);
}

/// Makes a region of one loop.
class Dealer {
public:
  Dealer(Draft &Kernel, const LaneLoop &Chosen)
      : Kernel(Kernel), Chosen(Chosen), Counted(Chosen.Counted), Inside(Kernel.F.getContext()),
        After(Kernel.F.getContext()) {}

  void run() {
    Kernel.widenForLanes();
    for (AllocaInst *Variable : Chosen.Private)
      unpin(*Variable);
    for (AllocaInst *Variable : Chosen.Shared)
      pin(*Variable);
    Value *Count = countOf(Counted);
    enclose();
    replaceAfter(usesAfter(*Counted.Index), Count);
    reduce();
    for (const CarriedValue &Each : Chosen.Carried)
      if (!Each.isReduced())
        passOnLast(*Each.Phi, Count);
    Kernel.findScopes();
    if (Chosen.Kept.isFree())
      makeStrided(
          Kernel, *Counted.Index,
          {Count, cast<ICmpInst>(Counted.Test->getCondition())->isSigned(), Workers::Threads});
    else
      makeRounds(Counted, Count, Chosen.Kept);
    Kernel.findScopes();
  }

private:
  void enclose() {
    Scope &Region = Kernel.addRegion(Kernel.team());
    Region.IsParallel = false;
    Outside = Counted.before();
    IRBuilder<> Builder(Outside->getTerminator());
    Region.Start =
        Draft::call(Builder, markers::Start, Builder.getInt32Ty(), Builder.getInt32(AllThreads));
    Kernel.enter(*SplitBlock(Outside, Outside->getTerminator()), Region);
    BasicBlock *Exit =
        SplitBlockPredecessors(Counted.Test->getSuccessor(1), Counted.Test->getParent(), "");
    Inside.SetInsertPoint(Exit->getTerminator());
    Region.End = Draft::call(Inside, markers::End, Inside.getVoidTy());
    Inside.SetInsertPoint(cast<Instruction>(Region.End));
    BasicBlock *Rest = SplitBlock(Exit, Exit->getTerminator());
    Kernel.enter(*Rest, Kernel.team());
    After.SetInsertPoint(Rest->getTerminator());
  }

  /// Of an assertion in the loop.
  bool isFailure(const BasicBlock &Block) const {
    return isa<UnreachableInst>(Block.getTerminator()) && Block.getSinglePredecessor() &&
           Counted.Blocks->contains(Block.getSinglePredecessor());
  }

  SmallVector<Use *> usesAfter(PHINode &Phi) const {
    SmallVector<Use *> Found;
    for (Use &Each : Phi.uses())
      if (!Counted.Blocks->contains(cast<Instruction>(Each.getUser())) &&
          !isFailure(*cast<Instruction>(Each.getUser())->getParent()))
        Found.push_back(&Each);
    return Found;
  }

  static void replaceAfter(ArrayRef<Use *> Uses, Value *Result) {
    for (Use *Each : Uses)
      Each->set(Result);
  }

  void reduce() {
    const auto Reduced =
        filter_to_vector(Chosen.Carried, [](const CarriedValue &Each) { return Each.isReduced(); });
    const auto Parts = map_to_vector(Reduced, [](const CarriedValue &Each) { return Each.Phi; });
    const auto StartsAtIdentity = [&](const CarriedValue &Each) {
      return Each.identity() && Each.Phi->getIncomingValueForBlock(Counted.before()) ==
                                    ConstantExpr::getBinOpIdentity(Each.Opcode, Each.Phi->getType(),
                                                                   false, /*NSZ=*/true);
    };
    if (Reduced.empty() ||
        (all_of(Reduced, StartsAtIdentity) &&
         deferToTeams(Kernel, Parts, map_to_vector(Reduced, [](const CarriedValue &Each) {
                        return Each.Opcode;
                      }))))
      return;

    const auto Later = map_to_vector(Parts, [&](PHINode *Each) { return usesAfter(*Each); });
    auto *Fields = StructType::get(
        Kernel.F.getContext(), map_to_vector(Parts, [](PHINode *Each) { return Each->getType(); }));
    const Record Typed(Kernel, Fields, [&](IRBuilder<> &Body, Value *Left, Value *Right) {
      for (const auto [Index, Each] : enumerate(Reduced)) {
        Value *Own = Body.CreateExtractValue(Left, Index);
        Left = Body.CreateInsertValue(
            Left, Each.combine(Body, Own, Body.CreateExtractValue(Right, Index)), Index);
      }
      return Left;
    });
    Value *Own = PoisonValue::get(Fields);
    for (const auto [Index, Part] : enumerate(Parts))
      Own = Inside.CreateInsertValue(Own, Part, Index);
    Typed.publish(Inside, Own);
    Value *Totals = Typed.fold(After);
    for (const auto [Index, Each] : enumerate(Reduced)) {
      Value *Total = After.CreateExtractValue(Totals, Index);
      if (Each.identity() && !StartsAtIdentity(Each)) {
        Total = Each.combine(After, Each.Phi->getIncomingValueForBlock(Counted.before()), Total);
        Each.Phi->setIncomingValueForBlock(Counted.before(), Each.identity());
      }
      replaceAfter(Later[Index], Total);
    }
  }

  /// Through a variable of the team's.
  void passOnLast(PHINode &Phi, Value *Count) {
    const SmallVector<Use *> Later = usesAfter(Phi);
    Value *Slot = addLocal(Kernel.F, Phi.getType());
    pin(*cast<AllocaInst>(Slot->stripPointerCasts()));
    IRBuilder<> Builder(Outside->getTerminator()->getPrevNode());
    Builder.CreateStore(Phi.getIncomingValueForBlock(Counted.before()), Slot);
    Builder.SetInsertPoint(Counted.latch()->getTerminator());
    Value *IsLast = Builder.CreateICmpEQ(
        Counted.Index, Builder.CreateSub(Count, ConstantInt::get(Count->getType(), 1)));
    Builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(IsLast, Builder.GetInsertPoint(), /*Unreachable=*/false, nullptr,
                                  nullptr, &Kernel.Analyses.getResult<LoopAnalysis>(Kernel.F)));
    Builder.CreateStore(Phi.getIncomingValueForBlock(Counted.latch()), Slot);
    replaceAfter(Later, After.CreateLoad(Phi.getType(), Slot));
  }

  Draft &Kernel;
  const LaneLoop &Chosen;
  const CountedLoop &Counted;
  /// The last block of sequential code before the region.
  BasicBlock *Outside = nullptr;
  /// They write code after the loop: in the region, and past its end.
  IRBuilder<> Inside, After;
};

} // namespace

void dealLaneLoops(Draft &Kernel) {
  for (bool Changed = Kernel.team().By == Runner::Team; Changed;) {
    Changed = false;
    SmallVector<Remark> Remarks;
    for (Loop *Nest : Kernel.analyze<LoopAnalysis>())
      if (const std::optional<LaneLoop> Best = bestLaneLoop(Kernel, *Nest, Remarks)) {
        Dealer(Kernel, *Best).run();
        Changed = true;
        break;
      }
    if (!Changed)
      append_range(Kernel.Remarks, Remarks);
  }
}

} // namespace ferry::passes
