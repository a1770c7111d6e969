// These passes match clang's code before any optimization.
#include "utils/compiler/passes/openmp_passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Passes/PassBuilder.h>

using namespace llvm;
using ferry::wrapper::callRuntime;

namespace {

SmallVector<CallInst *> callsIn(Function &F, StringRef Prefix) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->getCalledOperand()->getName().starts_with(Prefix))
      Calls.push_back(Call);
  return Calls;
}

/// Clang leaves some variables that other threads use on the stack: those of a `copyprivate` clause
/// and, under -g, a teams reduction's copies that a region captures. This makes them shared.
struct ShareEscapingVariables {
  static constexpr unsigned Wrapper = 6, Captures = 7;

  static void share(AllocaInst &Variable) {
    Function &F = *Variable.getFunction();
    IRBuilder<> Builder(&F.getEntryBlock(), F.getEntryBlock().getFirstInsertionPt());
    // The runtime aligns to 16 bytes.
    const uint64_t Slack = Variable.getAlign() > 16 ? Variable.getAlign().value() - 16 : 0;
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only those of a fixed size come here.
    Value *Bytes = Builder.getInt64(*Variable.getAllocationSize(F.getDataLayout()) + Slack);
    Value *Block = callRuntime(Builder, "__kmpc_alloc_shared", Builder.getPtrTy(), Bytes);
    Value *Start = Block;
    if (Slack != 0) {
      Value *Negated = Builder.CreateNeg(Builder.CreatePtrToInt(Block, Builder.getInt64Ty()));
      Start = Builder.CreatePtrAdd(Block, Builder.CreateAnd(Negated, Slack + 15));
    }
    // On AMD, clang uses a stack variable only through its generic address.
    for (User *U : make_early_inc_range(Variable.users())) {
      if (isa<AddrSpaceCastInst>(U))
        U->replaceAllUsesWith(Start);
      if (isa<AddrSpaceCastInst, LifetimeIntrinsic>(U))
        cast<Instruction>(U)->eraseFromParent();
    }
    if (Variable.getType() == Start->getType())
      Variable.replaceAllUsesWith(Start);
    for (BasicBlock &Exit : F) {
      if (!isa<ReturnInst>(Exit.getTerminator()))
        continue;
      Builder.SetInsertPoint(Exit.getTerminator());
      callRuntime(Builder, "__kmpc_free_shared", Builder.getVoidTy(), {Block, Bytes});
    }
  }

  static bool mend(Function &F) {
    SmallSetVector<AllocaInst *, 4> Variables;
    const auto Add = [&](Value *Address) {
      if (auto *Variable = dyn_cast<AllocaInst>(getUnderlyingObject(Address));
          Variable && Variable->isStaticAlloca())
        Variables.insert(Variable);
    };
    const auto AddListed = [&](Value *List) {
      for (Instruction &I : instructions(F))
        if (auto *Store = dyn_cast<StoreInst>(&I);
            Store && getUnderlyingObject(Store->getPointerOperand()) == getUnderlyingObject(List))
          Add(Store->getValueOperand());
    };
    for (const CallInst *Call : callsIn(F, "__kmpc_copyprivate")) {
      // Flang passes a single variable in place of a list, with a size of 0.
      if (PatternMatch::match(Call->getArgOperand(2), PatternMatch::m_Zero()))
        Add(Call->getArgOperand(3));
      else
        AddListed(Call->getArgOperand(3));
    }
    if (!callsIn(F, "__kmpc_nvptx_teams_reduce").empty())
      for (const CallInst *Call : callsIn(F, "__kmpc_parallel_60"))
        if (!isa<ConstantPointerNull>(Call->getArgOperand(Wrapper)))
          AddListed(Call->getArgOperand(Captures));
    for (AllocaInst *Variable : Variables)
      share(*Variable);
    return !Variables.empty();
  }
};

/// In an SPMD kernel each thread has its own copy of a `distribute` loop's lastprivate variables,
/// and the value is in that of the thread that ran the inner loop's last iteration. This has the
/// runtime remember which one that was, so that only it writes its copy out.
struct FindLastIterationsThread {
  static constexpr unsigned StaticFlag = 3, DispatchFlag = 2, Step = 7, Body = 5, Wrapper = 6;

  static bool isRead(const Value *Flag) { return any_of(Flag->users(), IsaPred<LoadInst>); }

  /// Returns whether \p Region has a loop.
  static bool noteLastIteration(Function &Region) {
    const auto Static = callsIn(Region, "__kmpc_for_static_init");
    const auto Dispatched = callsIn(Region, "__kmpc_dispatch_next");
    if (Static.empty() && Dispatched.empty())
      return false;
    Value *Flag = Static.empty() ? Dispatched.front()->getArgOperand(DispatchFlag)
                                 : Static.front()->getArgOperand(StaticFlag);
    for (CallInst *End :
         callsIn(Region, Static.empty() ? "__kmpc_dispatch_deinit" : "__kmpc_for_static_fini")) {
      IRBuilder<> Builder(End);
      callRuntime(Builder, "__ferry_set_ran_last", Builder.getVoidTy(),
                  Builder.CreateLoad(Builder.getInt32Ty(), Flag));
    }
    return true;
  }

  static bool mend(Function &F) {
    const auto Loops = callsIn(F, "__kmpc_distribute_static_init");
    const auto Regions = callsIn(F, "__kmpc_parallel_60");
    if (Loops.size() != 1 || Regions.empty())
      return false;
    Value *Flag = Loops.front()->getArgOperand(StaticFlag);
    if (!isRead(Flag) || !isa<ConstantPointerNull>(Regions.front()->getArgOperand(Wrapper)))
      return false;
    bool HasInnerLoop = false;
    for (CallInst *Region : Regions) {
      if (!noteLastIteration(*cast<Function>(Region->getArgOperand(Body)->stripPointerCasts())))
        continue;
      HasInnerLoop = true;
      IRBuilder<> Builder(Region);
      callRuntime(Builder, "__ferry_set_ran_last", Builder.getVoidTy(), Builder.getInt32(0));
    }
    if (!HasInnerLoop)
      return false;
    // The step is always 1. Zero asks the runtime to tell all threads of the last team.
    Use &Request = Loops.front()->getArgOperandUse(Step);
    Request.set(Constant::getNullValue(Request->getType()));
    for (CallInst *End : callsIn(F, "__kmpc_distribute_static_fini")) {
      IRBuilder<> Builder(End);
      Builder.CreateStore(callRuntime(Builder, "__ferry_ran_last", Builder.getInt32Ty(),
                                      Builder.CreateLoad(Builder.getInt32Ty(), Flag)),
                          Flag);
    }
    return true;
  }
};

/// By default clang deals a combined loop to the teams an iteration per thread at a time, and a
/// team reduces after each such chunk. This gives each team one block, so that it reduces once.
struct ReduceOncePerTeam {
  static constexpr unsigned Kind = 2, Chunk = 8, InBlocks = 92;

  static bool mend(Function &F) {
    const auto Loops = callsIn(F, "__kmpc_distribute_static_init");
    if (Loops.size() != 1 || callsIn(F, "__kmpc_nvptx_teams_reduce").empty())
      return false;
    Value *Size = Loops.front()->getArgOperand(Chunk);
    if (auto *Widened = dyn_cast<CastInst>(Size))
      Size = Widened->getOperand(0);
    if (!is_contained(callsIn(F, "__kmpc_get_hardware_num_threads_in_block"), Size))
      return false;
    Use &Schedule = Loops.front()->getArgOperandUse(Kind);
    Schedule.set(ConstantInt::get(Schedule->getType(), InBlocks));
    return true;
  }
};

/// For `scan`, clang computes ceil(log2(iterations)) in double precision, for which neither back
/// end has code. This counts bits instead.
struct CountScanStepsInIntegers {
  static bool mend(Function &F) {
    using namespace PatternMatch;
    if (callsIn(F, "__kmpc_for_static_init").empty() && callsIn(F, "__kmpc_dispatch_init").empty())
      return false;
    bool Changed = false;
    for (CallInst *Logarithm : callsIn(F, "llvm.log2.f64")) {
      Value *Count = Logarithm->getArgOperand(0);
      const auto *Fixed = dyn_cast<ConstantFP>(Count);
      const bool IsWhole = isa<UIToFPInst>(Count) || (Fixed && Fixed->getValue().isInteger());
      if (!IsWhole || !Logarithm->hasOneUse() ||
          !match(Logarithm->user_back(), m_Intrinsic<Intrinsic::ceil>()))
        continue;
      IRBuilder<> Builder(Logarithm);
      Value *Below =
          Builder.CreateSub(Builder.CreateFPToUI(Count, Builder.getInt64Ty()), Builder.getInt64(1));
      Value *Zeros = Builder.CreateBinaryIntrinsic(Intrinsic::ctlz, Below, Builder.getFalse());
      Logarithm->replaceAllUsesWith(
          Builder.CreateUIToFP(Builder.CreateSub(Builder.getInt64(64), Zeros), Count->getType()));
      Logarithm->eraseFromParent();
      Changed = true;
    }
    return Changed;
  }
};

/// The optimizer believes that these calls start no parallel region, though they run tasks. It
/// knows them by name, so this uses the runtime's other names for them.
struct RevealTasksRegions {
  static bool mend(Function &F) {
    StringRef Name = F.getName();
    if (!F.isDeclaration() || !Name.consume_front("__kmpc_") ||
        !is_contained({"omp_task_with_deps", "taskloop", "taskloop_5"}, Name))
      return false;
    F.setName("__ferry_" + Name.str());
    return true;
  }
};

template <typename Fix> struct InGpuCode : PassInfoMixin<InGpuCode<Fix>> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    bool Changed = false;
    if (M.getTargetTriple().isGPU())
      for (Function &F : M)
        Changed |= Fix::mend(F);
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

} // namespace

void ferry::wrapper::registerClausePasses(PassBuilder &Builder) {
  Builder.registerPipelineStartEPCallback([](ModulePassManager &Passes, OptimizationLevel) {
    Passes.addPass(InGpuCode<ShareEscapingVariables>());
    Passes.addPass(InGpuCode<FindLastIterationsThread>());
    Passes.addPass(InGpuCode<ReduceOncePerTeam>());
    Passes.addPass(InGpuCode<CountScanStepsInIntegers>());
    Passes.addPass(InGpuCode<RevealTasksRegions>());
  });
}
