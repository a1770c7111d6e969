// A compiler plugin that mends faults of clang 22.
#include "utils/compiler/passes/amdgcn_passes.h"
#include "utils/compiler/passes/library_passes.h"
#include "utils/compiler/passes/mending/deferred_captures.h"
#include "utils/compiler/passes/openmp_passes.h"
#include "utils/compiler/passes/shared_limit.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/NVPTXAddrSpace.h>

using namespace llvm;

namespace {

bool isNvidiaCode(const Function &F) { return F.getParent()->getTargetTriple().isNVPTX(); }
bool isGpuCode(const Function &F) { return F.getParent()->getTargetTriple().isGPU(); }

/// The optimizer turns accesses to a struct that was passed by value into accesses to the stack.
/// The inliner may then drop the copy and use the caller's struct, which can be anywhere.
///
/// This makes an access generic again unless it is plainly to the function's own stack. It runs
/// between the two; the back end infers address spaces anew.
struct KeepByValueAccessGeneric : PassInfoMixin<KeepByValueAccessGeneric> {
  static bool mend(Use &Pointer) {
    const auto *Cast = dyn_cast<AddrSpaceCastInst>(Pointer.get());
    if (!Cast || Cast->getDestAddressSpace() != NVPTXAS::ADDRESS_SPACE_LOCAL ||
        isa<AllocaInst>(getUnderlyingObject(Cast)))
      return false;
    Pointer.set(Cast->getOperand(0));
    return true;
  }

  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    if (!isNvidiaCode(F))
      return PreservedAnalyses::all();
    bool Changed = false;
    for (Instruction &I : instructions(F)) {
      if (isa<LoadInst>(I))
        Changed |= mend(I.getOperandUse(LoadInst::getPointerOperandIndex()));
      else if (isa<StoreInst>(I))
        Changed |= mend(I.getOperandUse(StoreInst::getPointerOperandIndex()));
    }
    return Changed ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::all();
  }
};

/// The optimizer replaces a parameter by the global that all callers pass, and goes on believing
/// that the function touches only its parameters. It concludes that calls do nothing, and deletes
/// them.
///
/// This drops that belief beforehand. Later passes infer it again where it still holds.
struct ForgetArgumentOnlyEffects : PassInfoMixin<ForgetArgumentOnlyEffects> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    const MemoryEffects Known = F.getMemoryEffects();
    const MemoryEffects Widened =
        Known | MemoryEffects::otherMemOnly(Known.getModRef(IRMemLocation::ArgMem));
    if (!isGpuCode(F) || !F.hasLocalLinkage() || Widened == Known)
      return PreservedAnalyses::all();
    F.setMemoryEffects(Widened);
    return PreservedAnalyses::allInSet<CFGAnalyses>();
  }
};

/// The optimizer converts a kernel to SPMD mode on the assumption that its team variables move to
/// shared memory. Each thread then gets its own copy of one that was too large to move.
///
/// This keeps such a kernel generic, with a call that the optimizer cannot see into before the
/// link.
struct KeepLargeTeamVariablesGeneric : PassInfoMixin<KeepLargeTeamVariablesGeneric> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    const Function *Allocate = F.getParent()->getFunction("__kmpc_alloc_shared");
    if (!isGpuCode(F) || !Allocate)
      return PreservedAnalyses::all();
    uint64_t Bytes = 0;
    for (Instruction &I : instructions(F)) {
      const auto *Call = dyn_cast<CallInst>(&I);
      if (!Call || Call->getCalledFunction() != Allocate)
        continue;
      if (const auto *Size = dyn_cast<ConstantInt>(Call->getArgOperand(0)))
        Bytes += Size->getZExtValue();
      if (Bytes > ferry::wrapper::OptimizerSharedBytes) {
        IRBuilder<> Builder(&I);
        Builder.CreateCall(
            F.getParent()->getOrInsertFunction("__ferry_keep_generic", Builder.getVoidTy()));
        return PreservedAnalyses::allInSet<CFGAnalyses>();
      }
    }
    return PreservedAnalyses::all();
  }
};

/// ptxas refuses to optimize code with full debug information, which objects built with -O0 -g
/// have.
struct DropFullDebugInfo : PassInfoMixin<DropFullDebugInfo> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    const bool IsFull = any_of(M.debug_compile_units(), [](const DICompileUnit *Unit) {
      return Unit->getEmissionKind() != DICompileUnit::DebugDirectivesOnly;
    });
    return IsFull && M.getTargetTriple().isNVPTX() && StripDebugInfo(M) ? PreservedAnalyses::none()
                                                                        : PreservedAnalyses::all();
  }
};

void registerPasses(PassBuilder &Builder) {
  ferry::wrapper::registerDeferredCapturePass(Builder);
  ferry::wrapper::registerLibraryPasses(Builder);
  ferry::wrapper::registerClausePasses(Builder);
  ferry::wrapper::registerTeamWritePass(Builder);
  ferry::wrapper::registerPlainKernelPass(Builder);
  ferry::wrapper::registerUnusedFeaturePasses(Builder);
  ferry::wrapper::registerWideAtomicPass(Builder);
  ferry::wrapper::registerLockStepPasses(Builder);
  ferry::wrapper::registerAmdgcnLinkPasses(Builder);
  Builder.registerPipelineStartEPCallback([](ModulePassManager &Passes, OptimizationLevel) {
    Passes.addPass(createModuleToFunctionPassAdaptor(KeepLargeTeamVariablesGeneric()));
  });
  // A link runs the optimizer first of all, and again after the peephole passes and the inliner.
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel) {
        Passes.addPass(createModuleToFunctionPassAdaptor(ForgetArgumentOnlyEffects()));
        Passes.addPass(DropFullDebugInfo());
      });
  Builder.registerPeepholeEPCallback([](FunctionPassManager &Passes, OptimizationLevel) {
    Passes.addPass(KeepByValueAccessGeneric());
    Passes.addPass(ForgetArgumentOnlyEffects());
  });
}

} // namespace

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "ferry-clang-fixes", FERRY_VERSION, registerPasses};
}
