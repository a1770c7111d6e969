#include "utils/simulator/engine/loader.h"

#include "utils/simulator/engine/settings.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PassManager.h>
#include <llvm/Transforms/IPO/ExpandVariadics.h>

using namespace llvm;

namespace ferry::sim {
namespace {

/// The pass erases the declarations that it has done with, which unread functions may still name.
void expandVariadics(Module &M) {
  SmallVector<unique_value> Keepers;
  for (Function &F : M)
    if (F.getName().starts_with("llvm.va_"))
      Keepers.emplace_back(new FreezeInst(&F));
  ModuleAnalysisManager NoAnalyses;
  ExpandVariadicsPass(ExpandVariadicsMode::Lowering).run(M, NoAnalyses);
}

void expandVariadicCalls(Function &F) {
  bool UsesList = false;
  SmallVector<Instruction *> Hidden;
  for (Instruction &I : instructions(F)) {
    UsesList |= isa<VAEndInst, VACopyInst>(I);
    // The callee has been replaced already, so the pass finds the call only if it looks indirect.
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->getFunctionType()->isVarArg() && !isa<IntrinsicInst>(I))
      Call->setCalledOperand(
          Hidden.emplace_back(new FreezeInst(Call->getCalledOperand(), "", I.getIterator())));
  }
  if (UsesList || !Hidden.empty())
    expandVariadics(*F.getParent());
  for (Instruction *Callee : Hidden) {
    Callee->replaceAllUsesWith(Callee->getOperand(0));
    Callee->eraseFromParent();
  }
}

/// Only calls are turned into builtins, so a pointer to a declared function needs a body to go to.
Function *wrapImport(Function &F) {
  const std::string Name = ("import." + F.getName()).str();
  Function *Wrapper = F.getParent()->getFunction(Name);
  if (!Wrapper && !F.hasExternalWeakLinkage()) {
    Wrapper =
        Function::Create(F.getFunctionType(), GlobalValue::InternalLinkage, Name, F.getParent());
    IRBuilder<> B(BasicBlock::Create(F.getContext(), "", Wrapper));
    Value *Result = B.CreateCall(&F, SmallVector<Value *>(make_pointer_range(Wrapper->args())));
    B.CreateRet(F.getReturnType()->isVoidTy() ? nullptr : Result);
  }
  F.replaceUsesWithIf(Wrapper ? Wrapper : Constant::getNullValue(F.getType()), [](Use &U) {
    auto *Call = dyn_cast<CallInst>(U.getUser());
    return !Call || !Call->isCallee(&U);
  });
  return Wrapper;
}

/// What a pointer to \p F is to call. Null if that is nothing.
Function *targetOfPointer(Function &F) {
  if (F.hasKernelCallingConv())
    return nullptr;
  return F.isDeclaration() ? wrapImport(F) : &F;
}

void findFunctionsIn(Value *Operand, SetVector<Function *> &Found) {
  if (auto *F = dyn_cast<Function>(Operand))
    Found.insert(F);
  else if (isa<ConstantExpr, ConstantAggregate>(Operand))
    for (Value *Part : cast<User>(Operand)->operand_values())
      findFunctionsIn(Part, Found);
}

} // namespace

llvm::Error expandVariadicFunctions(Module &M) {
  for (Function &F : M)
    if (F.isVarArg())
      if (llvm::Error Failure = F.materialize())
        return Failure;
  expandVariadics(M);
  return llvm::Error::success();
}

Loader::Loader(Module &M, const Dialect &Vendor) : M(M), Vendor(Vendor) {
  for (GlobalAlias &Alias : make_early_inc_range(M.aliases())) {
    Alias.replaceAllUsesWith(Alias.getAliasee());
    Alias.eraseFromParent();
  }
  // Constructors are among these.
  for (Function *F : to_vector(make_pointer_range(M)))
    if (!F->isIntrinsic() && F->hasAddressTaken())
      if (Function *Target = targetOfPointer(*F))
        Indirect.insert(Target);
  Shared = layOutSharedMemory(M);
  if (Vendor.runsInLockStep())
    Planner.emplace(M, Vendor);
  if (settings().Counts)
    Counter.emplace();
}

void Loader::noteCalls(Function &F, SetVector<Function *> &Wanted) {
  Calls &Made = Loaded[&F];
  SetVector<Function *> Named;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallInst>(&I);
    for (Use &Operand : I.operands())
      if (!Call || !Call->isCallee(&Operand))
        findFunctionsIn(Operand, Named);
      else if (auto *Callee = dyn_cast<Function>(Operand))
        Made.Direct.insert(Callee);
      else
        Made.ThroughPointer |= !Call->isInlineAsm();
  }
  Wanted.insert_range(Made.Direct);
  for (Function *Each : Named)
    if (Function *Target = targetOfPointer(*Each)) {
      Indirect.insert(Target);
      Wanted.insert(Target);
    }
}

llvm::Error Loader::load(ArrayRef<Function *> Roots) {
  SetVector<Function *> Wanted(Roots.begin(), Roots.end());
  SmallVector<Function *> New;
  for (size_t Next = 0; Next < Wanted.size(); ++Next) {
    Function &F = *Wanted[Next];
    if (F.isDeclaration() || Loaded.contains(&F))
      continue;
    if (llvm::Error Failure = F.materialize())
      return Failure;
    expandVariadicCalls(F);
    noteCalls(F, Wanted);
    if (Counter)
      Counter->takeStock(F, Vendor);
    exposeAddresses(F, Shared);
    New.push_back(&F);
  }
  if (Planner)
    Planner->add(New);
  return llvm::Error::success();
}

SetVector<Function *> Loader::reachableFrom(ArrayRef<Function *> Roots,
                                            bool ThroughPointers) const {
  SetVector<Function *> Reached(Roots.begin(), Roots.end());
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    if (const auto Found = Loaded.find(Reached[Next]); Found != Loaded.end()) {
      Reached.insert_range(Found->second.Direct);
      if (Found->second.ThroughPointer && ThroughPointers)
        Reached.insert_range(Indirect);
    }
  return Reached;
}

} // namespace ferry::sim
