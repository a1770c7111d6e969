#include "utils/simulator/check/device/effective_loads.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace ferry::sim::check {
namespace {

/// Further from the load, a value is taken to go unused.
constexpr size_t MostFollowed = 64;

bool isEffect(const Instruction &I) {
  if (isa<IntrinsicInst>(I))
    return isa<MemIntrinsic>(I);
  return isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst, CallInst>(I) || I.isTerminator();
}

/// Whether the user's value always depends on all of the operand.
bool needs(const Use &Operand) {
  const auto *User = cast<Instruction>(Operand.getUser());
  if (isa<SelectInst>(User))
    return Operand.getOperandNo() == 0;
  // The optimizer makes these of && and ||, whose second operand it evaluates early.
  if (User->isBitwiseLogicOp() && User->getType()->isIntOrIntVectorTy(1))
    return false;
  return !isa<ExtractElementInst, ExtractValueInst, ShuffleVectorInst, FreezeInst>(User);
}

bool takesEffect(const LoadInst &Load, const PostDominatorTree &PostDominators) {
  auto IsReached = [&](const BasicBlock *Block) {
    return PostDominators.dominates(Block, Load.getParent());
  };
  SmallSetVector<const Value *, 8> Derived;
  Derived.insert(&Load);
  for (size_t Next = 0; Next < std::min(Derived.size(), MostFollowed); ++Next)
    for (const Use &Operand : Derived[Next]->uses()) {
      const auto *User = cast<Instruction>(Operand.getUser());
      if (!IsReached(User->getParent()) || !needs(Operand))
        continue;
      if (isEffect(*User))
        return true;
      const auto *Phi = dyn_cast<PHINode>(User);
      if (!Phi || IsReached(Phi->getIncomingBlock(Operand)))
        Derived.insert(User);
    }
  return false;
}

} // namespace

DenseSet<const Instruction *> findEffectiveLoads(Function &F) {
  const PostDominatorTree PostDominators(F);
  DenseSet<const Instruction *> Found;
  for (const Instruction &I : instructions(F))
    if (const auto *Load = dyn_cast<LoadInst>(&I); Load && takesEffect(*Load, PostDominators))
      Found.insert(Load);
  return Found;
}

} // namespace ferry::sim::check
