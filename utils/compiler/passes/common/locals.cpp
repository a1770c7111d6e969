#include "utils/compiler/passes/common/locals.h"

#include "utils/compiler/passes/common/calls.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace ferry::passes {

Value *addLocal(Function &F, Type *Stored, Align Alignment) {
  IRBuilder<> Builder(&F.getEntryBlock(), F.getEntryBlock().begin());
  AllocaInst *Local = Builder.CreateAlloca(Stored);
  Local->setAlignment(std::max(Alignment, Local->getAlign()));
  return Builder.CreateAddrSpaceCast(Local, Builder.getPtrTy());
}

void dropStackMarks(Function &F) {
  if (any_of(instructions(F), [](const Instruction &I) {
        return isa<AllocaInst>(I) && cast<AllocaInst>(I).isArrayAllocation();
      }))
    return;
  for (const StringRef Name : {"llvm.stackrestore", "llvm.stacksave"})
    for (CallInst *Mark : callsIn(F, Name)) {
      if (!Mark->use_empty())
        Mark->replaceAllUsesWith(Constant::getNullValue(Mark->getType()));
      Mark->eraseFromParent();
    }
}

} // namespace ferry::passes
