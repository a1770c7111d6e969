#include "utils/compiler/passes/calls.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace ferry::wrapper {
namespace {

bool isEntryPoint(const Value &Callee) {
  return Callee.getName().starts_with("__kmpc_") || Callee.getName().starts_with("__ferry_");
}

bool callsThroughPointer(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    return isa<CallBase>(I) && cast<CallBase>(I).isIndirectCall();
  });
}

} // namespace

void addUsers(Value &Used, FunctionSet &Found) {
  for (User *U : Used.users()) {
    if (auto *I = dyn_cast<Instruction>(U))
      Found.insert(I->getFunction());
    else if (isa<ConstantExpr>(U))
      addUsers(*U, Found);
  }
}

bool escapes(const Function &F) {
  return !F.hasKernelCallingConv() && any_of(F.uses(), [](const Use &U) {
    const auto *Call = dyn_cast<CallBase>(U.getUser());
    return !Call || !(Call->isCallee(&U) || isEntryPoint(*Call->getCalledOperand()));
  });
}

void addCallers(FunctionSet &Found) {
  bool ReachedByPointer = false;
  for (size_t Next = 0; Next < Found.size(); ++Next) {
    Function &F = *Found[Next];
    addUsers(F, Found);
    if (ReachedByPointer || !escapes(F))
      continue;
    ReachedByPointer = true;
    for (Function &Caller : *F.getParent())
      if (!isEntryPoint(Caller) && callsThroughPointer(Caller))
        Found.insert(&Caller);
  }
}

} // namespace ferry::wrapper
