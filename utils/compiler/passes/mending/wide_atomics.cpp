#include "utils/compiler/passes/mending/wide_atomics.h"

#include "utils/compiler/passes/common/calls.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// Replaces one instruction, which accesses an object of type Held.
class Lowering {
public:
  Lowering(Instruction &I, Value *Object, Type *Held)
      : Builder(&I), Object(Builder.CreateAddrSpaceCast(Object, Builder.getPtrTy())), Held(Held),
        Bytes(Builder.getInt64(I.getDataLayout().getTypeStoreSize(Held))),
        Order(Builder.getInt32(int(AtomicOrderingCABI::seq_cst))) {}

  Value *load() {
    Value *Slot = slot();
    call("__atomic_load", Builder.getVoidTy(), {Bytes, Object, Slot, Order});
    return Builder.CreateLoad(Held, Slot);
  }

  Value *store(Value *New) {
    return call("__atomic_store", Builder.getVoidTy(), {Bytes, Object, slot(New), Order});
  }

  Value *compareExchange(AtomicCmpXchgInst &I) {
    Value *Old = slot(I.getCompareOperand());
    Value *Succeeded = tryReplace(Old, I.getNewValOperand());
    Value *Pair =
        Builder.CreateInsertValue(PoisonValue::get(I.getType()), Builder.CreateLoad(Held, Old), 0);
    return Builder.CreateInsertValue(Pair, Succeeded, 1);
  }

  Value *update(AtomicRMWInst &I) {
    Value *Old = slot(load());
    BasicBlock *Loop = I.getParent()->splitBasicBlock(&I);
    BasicBlock *After = Loop->splitBasicBlock(&I);
    Loop->getTerminator()->eraseFromParent();
    Builder.SetInsertPoint(Loop);
    Value *Seen = Builder.CreateLoad(Held, Old);
    Value *New = buildAtomicRMWValue(I.getOperation(), Builder, Seen, I.getValOperand());
    Builder.CreateCondBr(tryReplace(Old, New), After, Loop);
    return Seen;
  }

private:
  Value *slot(Value *Initial = nullptr) {
    BasicBlock &Entry = Builder.GetInsertBlock()->getParent()->getEntryBlock();
    Value *Slot = Builder.CreateAddrSpaceCast(IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Held),
                                              Builder.getPtrTy());
    if (Initial)
      Builder.CreateStore(Initial, Slot);
    return Slot;
  }

  Value *tryReplace(Value *Old, Value *New) {
    return call("__atomic_compare_exchange", Builder.getInt1Ty(),
                {Bytes, Object, Old, slot(New), Order, Order});
  }

  Value *call(StringRef Name, Type *Result, ArrayRef<Value *> Arguments) {
    return callRuntime(Builder, Name, Result, Arguments);
  }

  IRBuilder<> Builder;
  Value *Object;
  Type *Held;
  Value *Bytes, *Order;
};

template <typename Access> bool fitsHardware(const Access &I, Type *Held) {
  return I.getDataLayout().getTypeStoreSize(Held) <= std::min<uint64_t>(I.getAlign().value(), 8);
}

/// Returns what replaces \p I, or null if it stays.
Value *lower(Instruction &I) {
  if (auto *Load = dyn_cast<LoadInst>(&I); Load && !fitsHardware(*Load, I.getType()))
    return Lowering(I, Load->getPointerOperand(), I.getType()).load();
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I); Update && !fitsHardware(*Update, I.getType()))
    return Lowering(I, Update->getPointerOperand(), I.getType()).update(*Update);
  if (auto *Store = dyn_cast<StoreInst>(&I))
    if (Value *New = Store->getValueOperand(); !fitsHardware(*Store, New->getType()))
      return Lowering(I, Store->getPointerOperand(), New->getType()).store(New);
  if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I))
    if (Type *Held = Swap->getNewValOperand()->getType(); !fitsHardware(*Swap, Held))
      return Lowering(I, Swap->getPointerOperand(), Held).compareExchange(*Swap);
  return nullptr;
}

} // namespace

bool callWideAtomics(Module &M) {
  SmallVector<Instruction *> Atomics;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (I.isAtomic())
        Atomics.push_back(&I);
  for (Instruction *I : Atomics) {
    if (Value *Replacement = lower(*I)) {
      I->replaceAllUsesWith(Replacement);
      I->eraseFromParent();
    }
  }
  return true;
}

} // namespace ferry::passes
