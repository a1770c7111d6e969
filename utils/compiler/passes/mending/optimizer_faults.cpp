#include "utils/compiler/passes/mending/optimizer_faults.h"

#include "utils/compiler/passes/common/shared_limit.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/NVPTXAddrSpace.h>

using namespace llvm;

namespace ferry::passes {
namespace {

bool makeGeneric(Use &Pointer) {
  const auto *Cast = dyn_cast<AddrSpaceCastInst>(Pointer.get());
  if (!Cast || Cast->getDestAddressSpace() != NVPTXAS::ADDRESS_SPACE_LOCAL ||
      isa<AllocaInst>(getUnderlyingObject(Cast)))
    return false;
  Pointer.set(Cast->getOperand(0));
  return true;
}

} // namespace

bool keepByValueAccessGeneric(Function &F) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    if (isa<LoadInst>(I))
      Changed |= makeGeneric(I.getOperandUse(LoadInst::getPointerOperandIndex()));
    else if (isa<StoreInst>(I))
      Changed |= makeGeneric(I.getOperandUse(StoreInst::getPointerOperandIndex()));
  }
  return Changed;
}

bool forgetArgumentOnlyEffects(Function &F) {
  const MemoryEffects Known = F.getMemoryEffects();
  const MemoryEffects Widened =
      Known | MemoryEffects::otherMemOnly(Known.getModRef(IRMemLocation::ArgMem));
  if (!F.hasLocalLinkage() || Widened == Known)
    return false;
  F.setMemoryEffects(Widened);
  return true;
}

bool keepLargeTeamVariablesGeneric(Function &F) {
  const Function *Allocate = F.getParent()->getFunction("__kmpc_alloc_shared");
  if (!Allocate)
    return false;
  uint64_t Bytes = 0;
  for (Instruction &I : instructions(F)) {
    const auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || Call->getCalledFunction() != Allocate)
      continue;
    if (const auto *Size = dyn_cast<ConstantInt>(Call->getArgOperand(0)))
      Bytes += Size->getZExtValue();
    if (Bytes > OptimizerSharedBytes) {
      IRBuilder<> Builder(&I);
      Builder.CreateCall(
          F.getParent()->getOrInsertFunction("__ferry_keep_generic", Builder.getVoidTy()));
      return true;
    }
  }
  return false;
}

bool revealTasksRegions(Function &F) {
  StringRef Name = F.getName();
  if (!F.isDeclaration() || !Name.consume_front("__kmpc_") ||
      !is_contained({"omp_task_with_deps", "taskloop", "taskloop_5"}, Name))
    return false;
  F.setName("__ferry_" + Name.str());
  return true;
}

bool dropFullDebugInfo(Module &M) {
  const bool IsFull = any_of(M.debug_compile_units(), [](const DICompileUnit *Unit) {
    return Unit->getEmissionKind() != DICompileUnit::DebugDirectivesOnly;
  });
  return IsFull && StripDebugInfo(M);
}

} // namespace ferry::passes
