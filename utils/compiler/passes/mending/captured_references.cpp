#include "utils/compiler/passes/mending/captured_references.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// The program's own code writes to a closure's fields only while it makes that closure, which it
/// does not do in a variable from outside the region.
bool rebindsCapture(const StoreInst &Store) {
  const auto *Field = dyn_cast<GetElementPtrInst>(Store.getPointerOperand());
  auto *Closure = Field ? dyn_cast<StructType>(Field->getSourceElementType()) : nullptr;
  if (!Closure || !Closure->hasName() || !Closure->getName().starts_with("class.anon"))
    return false;
  const auto *Reference = dyn_cast<LoadInst>(Field->getPointerOperand());
  return Reference && Reference->hasMetadata(LLVMContext::MD_nonnull) &&
         Store.getValueOperand()->getType()->isPointerTy();
}

} // namespace

bool keepAttachedCaptures(Function &F) {
  bool Changed = false;
  if (F.getName().starts_with("__omp_offloading_") && F.getName().contains("omp_outlined"))
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (auto *Store = dyn_cast<StoreInst>(&I); Store && rebindsCapture(*Store)) {
        Store->eraseFromParent();
        Changed = true;
      }
  return Changed;
}

} // namespace ferry::passes
