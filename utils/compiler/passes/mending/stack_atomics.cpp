#include "utils/compiler/passes/mending/stack_atomics.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace ferry::passes {
namespace {

Value *objectOf(Instruction &Atomic) { return Atomic.getOperand(isa<StoreInst>(Atomic) ? 1 : 0); }

void makePlain(Instruction &Atomic) {
  if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&Atomic))
    lowerAtomicCmpXchgInst(Exchange);
  else if (auto *Update = dyn_cast<AtomicRMWInst>(&Atomic))
    lowerAtomicRMWInst(Update);
  else if (auto *Load = dyn_cast<LoadInst>(&Atomic))
    Load->setAtomic(AtomicOrdering::NotAtomic);
  else
    cast<StoreInst>(Atomic).setAtomic(AtomicOrdering::NotAtomic);
}

void chooseAtRunTime(Instruction &Atomic) {
  IRBuilder<> Builder(&Atomic);
  Value *IsOnStack = Builder.CreateIntrinsic(Intrinsic::nvvm_isspacep_local, objectOf(Atomic));
  Instruction *OnStack = nullptr, *Elsewhere = nullptr;
  SplitBlockAndInsertIfThenElse(IsOnStack, Atomic.getIterator(), &OnStack, &Elsewhere);
  Instruction *Plain = Atomic.clone();
  Plain->insertBefore(OnStack->getIterator());
  if (!Atomic.use_empty()) {
    Builder.SetInsertPoint(&Atomic);
    PHINode *Result = Builder.CreatePHI(Atomic.getType(), 2);
    Atomic.replaceAllUsesWith(Result);
    Result->addIncoming(Plain, OnStack->getParent());
    Result->addIncoming(&Atomic, Elsewhere->getParent());
  }
  Atomic.moveBefore(Elsewhere->getIterator());
  makePlain(*Plain);
}

bool isOnStack(const Value *Object) {
  const auto *Parameter = dyn_cast<Argument>(Object);
  return isa<AllocaInst>(Object) || (Parameter && Parameter->hasByValAttr()) ||
         Object->getType()->getPointerAddressSpace() == NVPTXAS::ADDRESS_SPACE_LOCAL;
}

bool mayBeOnStack(const Value *Object) {
  const auto *Parameter = dyn_cast<Argument>(Object);
  const bool IsFromHost = Parameter && Parameter->getParent()->hasKernelCallingConv();
  return isOnStack(Object) ||
         (!IsFromHost && !isa<Constant>(Object) &&
          Object->getType()->getPointerAddressSpace() == NVPTXAS::ADDRESS_SPACE_GENERIC);
}

} // namespace

bool lowerStackAtomics(Function &F) {
  // No caller's stack lies below a kernel's.
  if (F.hasKernelCallingConv() && none_of(instructions(F), IsaPred<AllocaInst>))
    return false;
  SmallVector<Instruction *> Atomics;
  for (Instruction &I : instructions(F))
    if (I.isAtomic() && !isa<FenceInst>(I))
      Atomics.push_back(&I);
  for (Instruction *Atomic : Atomics) {
    SmallVector<const Value *> Objects;
    getUnderlyingObjects(objectOf(*Atomic), Objects, nullptr, /*MaxLookup=*/0);
    const unsigned Space = objectOf(*Atomic)->getType()->getPointerAddressSpace();
    if (Space == NVPTXAS::ADDRESS_SPACE_LOCAL || all_of(Objects, isOnStack))
      makePlain(*Atomic);
    else if (Space == NVPTXAS::ADDRESS_SPACE_GENERIC && any_of(Objects, mayBeOnStack))
      chooseAtRunTime(*Atomic);
  }
  return !Atomics.empty();
}

} // namespace ferry::passes
