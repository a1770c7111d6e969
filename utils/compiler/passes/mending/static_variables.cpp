#include "utils/compiler/passes/mending/static_variables.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace ferry::passes {
namespace {

GlobalVariable *guardAt(Value *Address) {
  auto *Guard = dyn_cast<GlobalVariable>(Address->stripPointerCasts());
  return Guard && Guard->getName().starts_with("_ZGVZ") ? Guard : nullptr;
}

/// The branch to the initializer, if \p Test is clang's plain test of a guard.
BranchInst *branchOn(LoadInst &Test) {
  using namespace PatternMatch;
  auto *Branch = dyn_cast<BranchInst>(Test.getParent()->getTerminator());
  const bool Matches =
      Branch && Branch->isConditional() && !Test.isAtomic() &&
      match(Branch->getCondition(), m_SpecificICmp(CmpInst::ICMP_EQ, m_Specific(&Test), m_Zero()));
  return Matches ? Branch : nullptr;
}

/// Files that share the guard, as of an inline function, share its lock.
Constant *lockOf(GlobalVariable &Guard) {
  Module &M = *Guard.getParent();
  const std::string Name = ("__ferry_lock" + Guard.getName()).str();
  Type *Word = Type::getInt64Ty(M.getContext());
  GlobalVariable *Lock = M.getNamedGlobal(Name);
  if (!Lock) {
    Lock = new GlobalVariable(M, Word, /*isConstant=*/false, Guard.getLinkage(),
                              Constant::getNullValue(Word), Name, &Guard,
                              GlobalValue::NotThreadLocal, Guard.getAddressSpace());
    Lock->setVisibility(Guard.getVisibility());
  }
  return ConstantExpr::getPointerCast(Lock, PointerType::getUnqual(M.getContext()));
}

void lock(LoadInst &Test, BranchInst &Branch, StoreInst &Finish) {
  Function &F = *Test.getFunction();
  BasicBlock *Initializer = Branch.getSuccessor(0), *End = Branch.getSuccessor(1);
  IRBuilder<> Builder(&Branch);
  Constant *Lock = lockOf(*guardAt(Test.getPointerOperand()));
  const auto StartBlockWithCall = [&](StringRef Name) {
    BasicBlock *Block = BasicBlock::Create(F.getContext(), "", &F, End);
    Builder.SetInsertPoint(Block);
    const FunctionCallee Callee =
        F.getParent()->getOrInsertFunction(Name, Builder.getVoidTy(), Lock->getType());
    Builder.CreateCall(Callee, Lock)->setConvergent();
    return Block;
  };
  Test.setAtomic(AtomicOrdering::Acquire);
  Finish.setAtomic(AtomicOrdering::Release);

  BasicBlock *Unlock = StartBlockWithCall("omp_unset_lock");
  Builder.CreateBr(End);
  Finish.getParent()->getTerminator()->setSuccessor(0, Unlock);

  Branch.setSuccessor(0, StartBlockWithCall("omp_set_lock"));
  Builder.CreateCondBr(Builder.CreateIsNull(Builder.Insert(Test.clone())), Initializer, Unlock);
}

} // namespace

bool lockStaticInitializers(Module &M) {
  // An initializer ends by setting its guard, and goes on to where the test would have skipped.
  DenseMap<const BasicBlock *, StoreInst *> FinishBefore;
  SmallVector<LoadInst *> Tests;
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      if (Value *Address = getLoadStorePointerOperand(&I); !Address || !guardAt(Address))
        continue;
      if (auto *Store = dyn_cast<StoreInst>(&I))
        FinishBefore[I.getParent()->getSingleSuccessor()] = Store;
      else
        Tests.push_back(cast<LoadInst>(&I));
    }
  for (LoadInst *Test : Tests)
    if (BranchInst *Branch = branchOn(*Test))
      if (StoreInst *Finish = FinishBefore.lookup(Branch->getSuccessor(1)))
        lock(*Test, *Branch, *Finish);
  return !Tests.empty();
}

bool finalizeStatics(Module &M) {
  GlobalVariable *Handle = M.getNamedGlobal("__dso_handle");
  if (!Handle || !Handle->isDeclaration())
    return false;
  IRBuilder<> Builder(M.getContext());
  Handle->replaceInitializer(ConstantPointerNull::get(Builder.getPtrTy()));
  Handle->setAlignment(M.getDataLayout().getPointerABIAlignment(0));
  Handle->setLinkage(GlobalValue::WeakAnyLinkage);

  Function *Finalize =
      Function::createWithDefaultAttr(FunctionType::get(Builder.getVoidTy(), /*isVarArg=*/false),
                                      GlobalValue::InternalLinkage, 0, "__ferry_finalize", &M);
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Finalize));
  Builder.CreateCall(
      M.getOrInsertFunction("__cxa_finalize", Builder.getVoidTy(), Builder.getPtrTy()),
      ConstantExpr::getPointerCast(Handle, Builder.getPtrTy()));
  Builder.CreateRetVoid();
  constexpr int DefaultPriority = 65535;
  appendToGlobalDtors(M, Finalize, DefaultPriority);
  return true;
}

} // namespace ferry::passes
