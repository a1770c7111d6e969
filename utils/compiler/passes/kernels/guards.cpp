#include "utils/compiler/passes/kernels/steps.h"

#include "utils/compiler/passes/kernels/team_variables.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace ferry::passes {
namespace {

bool isNeededByAll(const Use &Value, const InstructionSet &ByLeader) {
  return !ByLeader.contains(cast<Instruction>(Value.getUser()));
}

/// The effects of the sequential code, and what only they need.
InstructionSet findLeadersWork(Draft &Kernel) {
  InstructionSet ByLeader;
  for (BasicBlock *Block : post_order(&Kernel.F))
    for (Instruction &I : reverse(*Block)) {
      if (Kernel.scopeOf(I).By != Runner::Team || isa<PHINode, AllocaInst>(I) || I.isTerminator())
        continue;
      const bool MayMove =
          roleOf(I) == Role::Fold || (roleOf(I) == Role::None && !I.mayHaveSideEffects());
      if (!isRepeatable(Kernel, I) || (MayMove && none_of(I.uses(), [&](const Use &Each) {
                                         return isNeededByAll(Each, ByLeader);
                                       })))
        ByLeader.insert(&I);
    }
  return ByLeader;
}

/// Passes a result of thread 0's on to the others, through shared memory.
void broadcast(Draft &Kernel, Instruction &Result, InstructionSet &ByLeader) {
  IRBuilder<> Builder(Result.getNextNode());
  Constant *Slot = Kernel.addScratch(Result.getType());
  ByLeader.insert(Builder.CreateStore(&Result, Slot));
  Result.replaceUsesWithIf(Builder.CreateLoad(Result.getType(), Slot),
                           [&](const Use &Each) { return isNeededByAll(Each, ByLeader); });
}

/// Guards the leader's instructions from \p First on, and gives the first one after them.
Instruction *guardRun(Instruction &First, const InstructionSet &ByLeader) {
  SmallVector<Instruction *> Run;
  Instruction *Next = &First;
  // The others' arithmetic does not depend on the leader's, so it need not split the guard.
  while (ByLeader.contains(Next) ||
         (!Next->mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(Next))) {
    if (ByLeader.contains(Next))
      Run.push_back(Next);
    Next = Next->getNextNode();
  }
  IRBuilder<> Builder(Next);
  BasicBlock *Before = Next->getParent();
  branchIf(Builder, Builder.CreateIsNull(Draft::threadId(Builder)));
  BasicBlock *Guarded = Builder.GetInsertBlock();
  for (Instruction *Each : Run)
    Each->moveBefore(Builder.GetInsertPoint());
  for (Instruction *Each : Run) {
    if (!Each->isUsedOutsideOfBlock(Guarded))
      continue;
    PHINode *Later = PHINode::Create(Each->getType(), 2, "", Next->getParent()->begin());
    Each->replaceUsesOutsideBlock(Later, Guarded);
    Later->addIncoming(Each, Guarded);
    Later->addIncoming(PoisonValue::get(Each->getType()), Before);
  }
  return Next;
}

} // namespace

void guardEffects(Draft &Kernel) {
  Kernel.findScopes();
  InstructionSet ByLeader;
  if (Kernel.repeatsCode())
    ByLeader = findLeadersWork(Kernel);
  for (Instruction *I : to_vector(make_pointer_range(instructions(Kernel.F))))
    if (ByLeader.contains(I) &&
        any_of(I->uses(), [&](const Use &Each) { return isNeededByAll(Each, ByLeader); }))
      broadcast(Kernel, *I, ByLeader);
  placeBarriers(Kernel, ByLeader);

  for (BasicBlock *Block : to_vector(make_pointer_range(Kernel.F))) {
    // Only the leader makes the call that does not return.
    if (Kernel.repeatsCode() && Kernel.scopeOf(*Block).By == Runner::Team &&
        isa<UnreachableInst>(Block->getTerminator()))
      ReplaceInstWithInst(Block->getTerminator(), ReturnInst::Create(Block->getContext()));
    for (Instruction *I = &Block->front(); I;)
      I = ByLeader.contains(I) ? guardRun(*I, ByLeader) : I->getNextNode();
  }
  Kernel.findScopes();
}

} // namespace ferry::passes
