#include "utils/compiler/passes/library_passes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace {

/// NVIDIA's driver owns the names `malloc` and `free`, and its blocks have no size for `realloc`.
/// This gives the program's uses, and its own definitions, the names of the device runtime's.
struct RenameHeapFunctions : PassInfoMixin<RenameHeapFunctions> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    if (!M.getTargetTriple().isNVPTX())
      return PreservedAnalyses::all();
    for (const StringRef Name : {"malloc", "free"})
      if (Function *F = M.getFunction(Name))
        F->setName("__ferry_" + Name);
    return PreservedAnalyses::none();
  }
};

/// Leads the math that missed the vendor's library to the stand-ins of include/math.h.
struct UseMathStandIns : PassInfoMixin<UseMathStandIns> {
  static constexpr StringRef Prefix = "__ferry_math_";

  /// The libraries, and clang's variants that call them, use only what the back end can do.
  static bool isOutsideLibrary(const Use &Call) {
    const StringRef Caller = cast<Instruction>(Call.getUser())->getFunction()->getName();
    return !Caller.starts_with("__ocml") && !Caller.starts_with("__nv_") &&
           !Caller.starts_with(Prefix) && !Caller.contains("$ompvariant");
  }

  static Function *standInFor(Function &F) {
    StringRef Name = F.getName();
    const bool IsFloat = Name.consume_front("llvm.") && Name.ends_with(".f32");
    // Every GPU has exact instructions for these.
    if (F.getIntrinsicID() == Intrinsic::sqrt || F.getIntrinsicID() == Intrinsic::fabs)
      return nullptr;
    Function *Found =
        F.getParent()->getFunction((Prefix + Name.split('.').first + (IsFloat ? "f" : "")).str());
    return Found && Found->getFunctionType() == F.getFunctionType() ? Found : nullptr;
  }

  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    const auto IsStandIn = [](const Function &F) { return F.getName().starts_with(Prefix); };
    if (none_of(M, IsStandIn))
      return PreservedAnalyses::all();
    for (Function &F : make_filter_range(M, IsStandIn))
      F.setLinkage(GlobalValue::InternalLinkage);
    SmallVector<std::pair<Function *, Function *>> Named;
    for (Function &F : M) {
      Function *StandIn = F.isDeclaration() ? standInFor(F) : nullptr;
      if (StandIn && F.isIntrinsic())
        F.replaceUsesWithIf(StandIn, isOutsideLibrary);
      else if (StandIn)
        Named.emplace_back(&F, StandIn);
    }
    // A definition in another of the program's files wins.
    for (const auto [Declared, StandIn] : Named) {
      Declared->replaceAllUsesWith(StandIn);
      StandIn->takeName(Declared);
      StandIn->setLinkage(GlobalValue::LinkOnceAnyLinkage);
      StandIn->setVisibility(GlobalValue::HiddenVisibility);
    }
    GlobalDCEPass().run(M, Analyses);
    return PreservedAnalyses::none();
  }
};

/// Clang lets every GPU thread that finds a function's static variable uninitialized initialize it.
/// This has one do so, under a lock, while the others wait.
struct LockStaticInitializers : PassInfoMixin<LockStaticInitializers> {
  static GlobalVariable *guardAt(Value *Address) {
    auto *Guard = dyn_cast<GlobalVariable>(Address->stripPointerCasts());
    return Guard && Guard->getName().starts_with("_ZGVZ") ? Guard : nullptr;
  }

  /// The branch to the initializer, if \p Test is clang's plain test of a guard.
  static BranchInst *branchOn(LoadInst &Test) {
    using namespace PatternMatch;
    auto *Branch = dyn_cast<BranchInst>(Test.getParent()->getTerminator());
    const bool Matches = Branch && Branch->isConditional() && !Test.isAtomic() &&
                         match(Branch->getCondition(),
                               m_SpecificICmp(CmpInst::ICMP_EQ, m_Specific(&Test), m_Zero()));
    return Matches ? Branch : nullptr;
  }

  /// Files that share the guard, as of an inline function, share its lock.
  static Constant *lockOf(GlobalVariable &Guard) {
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

  static void lock(LoadInst &Test, BranchInst &Branch, StoreInst &Finish) {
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

  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    if (!M.getTargetTriple().isGPU())
      return PreservedAnalyses::all();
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
    return Tests.empty() ? PreservedAnalyses::all() : PreservedAnalyses::none();
  }
};

/// Does what a CPU's start files do for a file whose static variables register destructors: defines
/// `__dso_handle`, and runs them when the image is unloaded.
struct FinalizeStatics : PassInfoMixin<FinalizeStatics> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    GlobalVariable *Handle = M.getNamedGlobal("__dso_handle");
    if (!M.getTargetTriple().isGPU() || !Handle || !Handle->isDeclaration())
      return PreservedAnalyses::all();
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
    return PreservedAnalyses::none();
  }
};

} // namespace

void ferry::wrapper::registerLibraryPasses(PassBuilder &Builder) {
  Builder.registerPipelineStartEPCallback([](ModulePassManager &Passes, OptimizationLevel) {
    Passes.addPass(RenameHeapFunctions());
    Passes.addPass(UseMathStandIns());
    Passes.addPass(LockStaticInitializers());
    Passes.addPass(FinalizeStatics());
  });
}
