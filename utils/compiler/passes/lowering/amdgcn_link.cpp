#include "utils/compiler/passes/amdgcn_passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

using namespace llvm;

namespace {

constexpr StringRef Features = "target-features";

/// The device runtime is built for no wave size, and would get the processor's default. This gives
/// it that of the program's files, which must agree.
struct MatchWaveSize : PassInfoMixin<MatchWaveSize> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    if (!M.getTargetTriple().isAMDGCN())
      return PreservedAnalyses::all();
    const Function *Wide = nullptr, *Narrow = nullptr;
    for (const Function &F : M) {
      const StringRef List = F.getFnAttribute(Features).getValueAsString();
      if (!F.isDeclaration() && List.contains("+wavefrontsize64"))
        Wide = &F;
      else if (!F.isDeclaration() && List.contains("+wavefrontsize32"))
        Narrow = &F;
    }
    if (Wide && Narrow)
      M.getContext().emitError("'" + Wide->getName() +
                               "' was compiled for wavefronts of 64 lanes " + "and '" +
                               Narrow->getName() + "' for 32; give -mwavefrontsize64 " +
                               "to all of the program's files, or to none");
    if (!Wide || Narrow)
      return PreservedAnalyses::all();
    for (Function &F : M) {
      const StringRef List = F.getFnAttribute(Features).getValueAsString();
      if (!F.isDeclaration() && !List.contains("+wavefrontsize64"))
        F.addFnAttr(Features, (List + (List.empty() ? "" : ",") + "+wavefrontsize64").str());
    }
    if (GlobalVariable *ByHalves = M.getNamedGlobal("__ferry_permutes_by_halves");
        ByHalves && !Wide->getFnAttribute("target-cpu").getValueAsString().starts_with("gfx9"))
      ByHalves->setInitializer(ConstantInt::get(ByHalves->getValueType(), 1));
    return PreservedAnalyses::none();
  }
};

/// Unless it can follow every call, the back end asks the host for all of the services that ROCm's
/// `ockl` library might use. Nothing else uses them.
struct DeclineHostServices : PassInfoMixin<DeclineHostServices> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    if (!M.getTargetTriple().isAMDGCN() ||
        any_of(M, [](const Function &F) { return F.getName().starts_with("__ockl_"); }))
      return PreservedAnalyses::all();
    for (Function &F : M)
      if (!F.isDeclaration())
        for (const StringRef Attribute :
             {"amdgpu-no-hostcall-ptr", "amdgpu-no-heap-ptr", "amdgpu-no-multigrid-sync-arg",
              "amdgpu-no-default-queue", "amdgpu-no-completion-action"})
          F.addFnAttr(Attribute);
    return PreservedAnalyses::none();
  }
};

/// Where workers no longer call a parallel region through its wrapper, the wrapper's address lives
/// on as a token. No kernel reaches its code, so the shared memory in it gets no place, and the
/// back end warns. This removes that code.
struct EmptyUncalledWrappers : PassInfoMixin<EmptyUncalledWrappers> {
  static bool callsThroughPointer(const Function &F) {
    return any_of(instructions(F), [](const Instruction &I) {
      return isa<CallBase>(I) && cast<CallBase>(I).isIndirectCall();
    });
  }

  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    if (!M.getTargetTriple().isAMDGCN() || any_of(M, callsThroughPointer))
      return PreservedAnalyses::all();
    for (Function &F : M) {
      if (!F.hasLocalLinkage() || !F.getName().contains("_wrapper") ||
          any_of(F.users(), IsaPred<CallBase, Constant>))
        continue;
      F.dropAllReferences();
      IRBuilder<> Builder(BasicBlock::Create(M.getContext(), "", &F));
      Builder.CreateIntrinsic(Intrinsic::trap, {});
      Builder.CreateUnreachable();
    }
    return PreservedAnalyses::none();
  }
};

/// A barrier that no access precedes orders nothing. That is what is left of a simple kernel's
/// prologue, and the optimizer removes it only for NVIDIA.
struct DropLeadingBarrier : PassInfoMixin<DropLeadingBarrier> {
  static bool isHarmless(const Instruction &I) {
    const auto *Load = dyn_cast<LoadInst>(&I);
    return isa<FenceInst, AssumeInst>(I) || !I.mayReadOrWriteMemory() ||
           (Load && Load->getPointerAddressSpace() == AMDGPUAS::CONSTANT_ADDRESS);
  }

  /// In a loop, a barrier precedes itself.
  static bool isFirst(const Instruction &Barrier) {
    const BasicBlock &Own = *Barrier.getParent();
    if (!std::all_of(Own.begin(), Barrier.getIterator(), isHarmless))
      return false;
    SetVector<const BasicBlock *> Before(pred_begin(&Own), pred_end(&Own));
    for (size_t Next = 0; Next < Before.size(); ++Next) {
      if (!all_of(*Before[Next], isHarmless))
        return false;
      Before.insert_range(predecessors(Before[Next]));
    }
    return true;
  }

  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    if (F.getCallingConv() != CallingConv::AMDGPU_KERNEL)
      return PreservedAnalyses::all();
    SmallVector<Instruction *> Barriers;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I)) {
        if (Call->getIntrinsicID() == Intrinsic::amdgcn_s_barrier)
          Barriers.push_back(Call);
        else if (Call->getIntrinsicID() == Intrinsic::not_intrinsic)
          return PreservedAnalyses::all();
      }
    // With several, different wavefronts might meet at different ones.
    if (Barriers.size() != 1 || !isFirst(*Barriers.front()))
      return PreservedAnalyses::all();
    for (Instruction *Beside : {Barriers.front()->getPrevNode(), Barriers.front()->getNextNode()})
      if (auto *Fence = dyn_cast_or_null<FenceInst>(Beside);
          Fence && Fence->getSyncScopeID() == F.getContext().getOrInsertSyncScopeID("workgroup"))
        Fence->eraseFromParent();
    Barriers.front()->eraseFromParent();
    return PreservedAnalyses::allInSet<CFGAnalyses>();
  }
};

/// The linker would name a symbol that the user never wrote, and no remedy.
struct RequireRocmLibraries : PassInfoMixin<RequireRocmLibraries> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    for (const Function &F : M) {
      if (!F.isDeclaration() || F.use_empty() || !F.getName().starts_with("__ocml_"))
        continue;
      M.getContext().emitError(
          "a kernel's math calls " + F.getName() +
          ", but was compiled without ROCm's device libraries; install ROCm or conda-forge's "
          "rocm-device-libs, in a version that supports this GPU, and compile again with "
          "--rocm-path=DIR");
      break;
    }
    return PreservedAnalyses::all();
  }
};

void addFirstPasses(ModulePassManager &Passes) {
  Passes.addPass(MatchWaveSize());
  Passes.addPass(DeclineHostServices());
}

} // namespace

void ferry::wrapper::registerAmdgcnLinkPasses(PassBuilder &Builder) {
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel) { addFirstPasses(Passes); });
  Builder.registerFullLinkTimeOptimizationLastEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel) {
        Passes.addPass(EmptyUncalledWrappers());
        Passes.addPass(GlobalDCEPass());
        Passes.addPass(createModuleToFunctionPassAdaptor(DropLeadingBarrier()));
        Passes.addPass(RequireRocmLibraries());
      });
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == "ferry-amdgcn-first")
          addFirstPasses(Passes);
        else if (Name == "ferry-amdgcn-last")
          Passes.addPass(RequireRocmLibraries());
        else
          return false;
        return true;
      });
}
