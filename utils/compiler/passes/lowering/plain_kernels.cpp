#include "utils/compiler/passes/lowering/plain_kernels.h"

#include "utils/compiler/passes/common/environment.h"
#include "utils/compiler/passes/kernels/reach.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <map>

using namespace llvm;

namespace ferry::passes {
namespace {

void addPrologue(Function &F) {
  Module &M = *F.getParent();
  IRBuilder<> Builder(&F.getEntryBlock(), F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  if (DISubprogram *Scope = F.getSubprogram())
    Builder.SetCurrentDebugLocation(DILocation::get(M.getContext(), 0, 0, Scope));
  // A kernel in CUDA's syntax has no launch state.
  Value *Launch = ConstantPointerNull::get(Builder.getPtrTy());
  if (F.hasKernelCallingConv() && F.getName().starts_with("__omp_offloading_"))
    Launch = Builder.CreateAddrSpaceCast(F.getArg(0), Builder.getPtrTy());
  Builder.CreateCall(M.getFunction("__ferry_plain_init"), Launch);
  for (BasicBlock &Exit : F) {
    if (!isa<ReturnInst>(Exit.getTerminator()))
      continue;
    Builder.SetInsertPoint(&Exit, Exit.getTerminator()->getIterator());
    Builder.CreateCall(M.getFunction("__ferry_plain_deinit"));
  }
  F.removeFnAttr(Attribute::Memory);
  F.removeFnAttr(Attribute::NoSync);
}

/// The functions of llvm.global_ctors or llvm.global_dtors, by rising priority.
SmallVector<Function *> structors(const GlobalVariable &List) {
  std::multimap<uint64_t, Function *> ByPriority;
  for (const Use &Entry : List.getInitializer()->operands()) {
    const auto *Fields = cast<Constant>(Entry);
    ByPriority.emplace(cast<ConstantInt>(Fields->getAggregateElement(0U))->getZExtValue(),
                       cast<Function>(Fields->getAggregateElement(1)->stripPointerCasts()));
  }
  return SmallVector<Function *>(make_second_range(ByPriority));
}

/// AMD's back end would make this kernel too late for its callees to get shared memory.
Function &makeStructorKernel(Module &M, StringRef Name, ArrayRef<Function *> Callees) {
  IRBuilder<> Builder(M.getContext());
  Function *Kernel = Function::Create(FunctionType::get(Builder.getVoidTy(), /*isVarArg=*/false),
                                      GlobalValue::WeakODRLinkage, Name, M);
  Kernel->setCallingConv(CallingConv::AMDGPU_KERNEL);
  Kernel->setVisibility(GlobalValue::ProtectedVisibility);
  Kernel->setConvergent();
  Kernel->addFnAttr("amdgpu-flat-work-group-size", "1,1");
  copyTarget(*Callees.front(), *Kernel);
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Kernel));
  for (Function *Callee : Callees)
    Builder.CreateCall(Callee);
  Builder.CreateRetVoid();
  return *Kernel;
}

void prepareStructors(Module &M, const FunctionSet &NeedState, bool AtStart) {
  GlobalVariable *List = M.getNamedGlobal(AtStart ? "llvm.global_ctors" : "llvm.global_dtors");
  if (!List)
    return;
  SmallVector<Function *> All = structors(*List);
  const auto InNeed =
      to_vector(make_filter_range(All, [&](Function *F) { return NeedState.contains(F); }));
  if (InNeed.empty())
    return;
  if (!M.getTargetTriple().isAMDGCN()) {
    for (Function *F : InNeed)
      addPrologue(*F);
    return;
  }
  if (!AtStart)
    std::ranges::reverse(All);
  addPrologue(makeStructorKernel(M, AtStart ? "amdgcn.device.init" : "amdgcn.device.fini", All));
  List->eraseFromParent();
}

} // namespace

bool startPlainKernels(Module &M) {
  if (!M.getFunction("__ferry_plain_init"))
    return false;
  FunctionSet NeedState = usersOfTeamState(M);
  addCallers(NeedState);
  FunctionSet HavePrologue;
  for (const StringRef Name : {"__kmpc_target_init", "__ferry_lowered_init"})
    if (Function *Prologue = M.getFunction(Name))
      addUsers(*Prologue, HavePrologue);
  // Under -g, a kernel only calls the function that has its body.
  addCallers(HavePrologue);
  for (Function *F : NeedState)
    if (F->hasKernelCallingConv() && !HavePrologue.contains(F))
      addPrologue(*F);
  prepareStructors(M, NeedState, /*AtStart=*/true);
  prepareStructors(M, NeedState, /*AtStart=*/false);
  return true;
}

} // namespace ferry::passes
