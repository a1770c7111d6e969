#include "utils/compiler/passes/mending/optimizer_faults.h"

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

bool dropFullDebugInfo(Module &M) {
  const bool IsFull = any_of(M.debug_compile_units(), [](const DICompileUnit *Unit) {
    return Unit->getEmissionKind() != DICompileUnit::DebugDirectivesOnly;
  });
  return IsFull && StripDebugInfo(M);
}

} // namespace ferry::passes
