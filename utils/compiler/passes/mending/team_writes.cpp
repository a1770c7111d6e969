#include "utils/compiler/passes/mending/team_writes.h"

#include "utils/compiler/passes/common/calls.h"
#include <ferry/device_abi.h>

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace ferry::passes {
namespace {

bool wasConverted(const Function &F) {
  constexpr unsigned ModeField = 2;
  const GlobalVariable *Environment =
      F.getParent()->getNamedGlobal(F.getName().str() + "_kernel_environment");
  return Environment &&
         cast<ConstantInt>(
             Environment->getInitializer()->getAggregateElement(0U)->getAggregateElement(ModeField))
             ->equalsInt(ferry::abi::GenericSpmd);
}

/// The runtime decides, since the function may also be called inside a region or for the stack.
void confine(MemIntrinsic &Write) {
  IRBuilder<> Builder(&Write);
  Value *To = Builder.CreateAddrSpaceCast(Write.getRawDest(), Builder.getPtrTy());
  CallInst *Begin = callRuntime(Builder, "__ferry_begin_team_write", Builder.getInt32Ty(), To);
  Value *Writes = Builder.CreateIsNotNull(Begin);
  CallInst *End = callRuntime(Builder, "__ferry_end_team_write", Builder.getVoidTy(), To);
  Begin->setConvergent();
  End->setConvergent();
  Write.moveBefore(SplitBlockAndInsertIfThen(Writes, End->getIterator(), false)->getIterator());
}

} // namespace

bool confineTeamWrites(Module &M) {
  FunctionSet Sequential;
  for (Function &F : M)
    if (F.hasKernelCallingConv() && wasConverted(F))
      Sequential.insert(&F);
  SmallVector<MemIntrinsic *> Writes;
  for (size_t Next = 0; Next < Sequential.size(); ++Next) {
    // Flang's code goes through the optimizer twice.
    constexpr StringRef Done = "ferry-confined-writes";
    if (Sequential[Next]->isDeclaration() || Sequential[Next]->hasFnAttribute(Done))
      continue;
    Sequential[Next]->addFnAttr(Done);
    for (Instruction &I : instructions(*Sequential[Next])) {
      if (auto *Write = dyn_cast<MemIntrinsic>(&I)) {
        if (!isa<AllocaInst>(getUnderlyingObject(Write->getRawDest())))
          Writes.push_back(Write);
      } else if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->getCalledFunction()) {
        Sequential.insert(Call->getCalledFunction());
      }
    }
  }
  for (MemIntrinsic *Write : Writes)
    confine(*Write);
  return !Writes.empty();
}

} // namespace ferry::passes
