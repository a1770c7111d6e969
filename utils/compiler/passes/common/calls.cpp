#include "utils/compiler/passes/common/calls.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace ferry::passes {

bool isEntryPoint(const Value &Callee) {
  return Callee.getName().starts_with("__kmpc_") || Callee.getName().starts_with("__ferry_");
}

bool isCallOf(const Value &V, ArrayRef<StringRef> Names) {
  const auto *Call = dyn_cast<CallInst>(&V);
  return Call && is_contained(Names, Call->getCalledOperand()->getName());
}

SmallVector<CallInst *> callsIn(Function &F, StringRef Prefix) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->getCalledOperand()->getName().starts_with(Prefix))
      Calls.push_back(Call);
  return Calls;
}

SmallVector<CallInst *> callsOf(Function &F) {
  SmallVector<CallInst *> Calls;
  for (User *U : F.users())
    if (auto *Call = dyn_cast<CallInst>(U); Call && Call->getCalledFunction() == &F)
      Calls.push_back(Call);
  return Calls;
}

bool callsThroughPointer(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    return isa<CallBase>(I) && cast<CallBase>(I).isIndirectCall();
  });
}

CallInst *callRuntime(IRBuilder<> &Builder, StringRef Name, Type *Result,
                      ArrayRef<Value *> Arguments) {
  const auto Types = map_to_vector(Arguments, [](const Value *V) { return V->getType(); });
  return Builder.CreateCall(Builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                                Name, FunctionType::get(Result, Types, /*isVarArg=*/false)),
                            Arguments);
}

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

} // namespace ferry::passes
