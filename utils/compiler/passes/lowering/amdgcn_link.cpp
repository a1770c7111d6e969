#include "utils/compiler/passes/lowering/amdgcn_link.h"

#include "utils/compiler/passes/common/calls.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

using namespace llvm;

namespace ferry::passes {
namespace {

constexpr StringRef Features = "target-features";

bool isHarmless(const Instruction &I) {
  const auto *Load = dyn_cast<LoadInst>(&I);
  return isa<FenceInst, AssumeInst>(I) || !I.mayReadOrWriteMemory() ||
         (Load && Load->getPointerAddressSpace() == AMDGPUAS::CONSTANT_ADDRESS);
}

/// In a loop, a barrier precedes itself.
bool isFirst(const Instruction &Barrier) {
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

} // namespace

bool matchWaveSize(Module &M) {
  const Function *Wide = nullptr, *Narrow = nullptr;
  for (const Function &F : M) {
    const StringRef List = F.getFnAttribute(Features).getValueAsString();
    if (!F.isDeclaration() && List.contains("+wavefrontsize64"))
      Wide = &F;
    else if (!F.isDeclaration() && List.contains("+wavefrontsize32"))
      Narrow = &F;
  }
  if (Wide && Narrow)
    M.getContext().emitError("'" + Wide->getName() + "' was compiled for wavefronts of 64 lanes " +
                             "and '" + Narrow->getName() + "' for 32; give -mwavefrontsize64 " +
                             "to all of the program's files, or to none");
  if (!Wide || Narrow)
    return false;
  for (Function &F : M) {
    const StringRef List = F.getFnAttribute(Features).getValueAsString();
    if (!F.isDeclaration() && !List.contains("+wavefrontsize64"))
      F.addFnAttr(Features, (List + (List.empty() ? "" : ",") + "+wavefrontsize64").str());
  }
  if (GlobalVariable *ByHalves = M.getNamedGlobal("__ferry_permutes_by_halves");
      ByHalves && !Wide->getFnAttribute("target-cpu").getValueAsString().starts_with("gfx9"))
    ByHalves->setInitializer(ConstantInt::get(ByHalves->getValueType(), 1));
  return true;
}

bool declineHostServices(Module &M) {
  if (any_of(M, [](const Function &F) { return F.getName().starts_with("__ockl_"); }))
    return false;
  for (Function &F : M)
    if (!F.isDeclaration())
      for (const StringRef Attribute :
           {"amdgpu-no-hostcall-ptr", "amdgpu-no-heap-ptr", "amdgpu-no-multigrid-sync-arg",
            "amdgpu-no-default-queue", "amdgpu-no-completion-action"})
        F.addFnAttr(Attribute);
  return true;
}

bool emptyUncalledWrappers(Module &M) {
  if (any_of(M, callsThroughPointer))
    return false;
  for (Function &F : M) {
    if (!F.hasLocalLinkage() || !F.getName().contains("_wrapper") ||
        any_of(F.users(), IsaPred<CallBase, Constant>))
      continue;
    F.dropAllReferences();
    IRBuilder<> Builder(BasicBlock::Create(M.getContext(), "", &F));
    Builder.CreateIntrinsic(Intrinsic::trap, {});
    Builder.CreateUnreachable();
  }
  return true;
}

bool dropLeadingBarrier(Function &F) {
  if (F.getCallingConv() != CallingConv::AMDGPU_KERNEL)
    return false;
  SmallVector<Instruction *> Barriers;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I)) {
      if (Call->getIntrinsicID() == Intrinsic::amdgcn_s_barrier)
        Barriers.push_back(Call);
      else if (Call->getIntrinsicID() == Intrinsic::not_intrinsic)
        return false;
    }
  // With several, different wavefronts might meet at different ones.
  if (Barriers.size() != 1 || !isFirst(*Barriers.front()))
    return false;
  for (Instruction *Beside : {Barriers.front()->getPrevNode(), Barriers.front()->getNextNode()})
    if (auto *Fence = dyn_cast_or_null<FenceInst>(Beside);
        Fence && Fence->getSyncScopeID() == F.getContext().getOrInsertSyncScopeID("workgroup"))
      Fence->eraseFromParent();
  Barriers.front()->eraseFromParent();
  return true;
}

} // namespace ferry::passes
