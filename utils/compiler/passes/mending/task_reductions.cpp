#include "utils/compiler/passes/mending/task_reductions.h"

#include "utils/compiler/passes/common/calls.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace ferry::passes {
namespace {

bool isLength(const Value *Address) {
  if (isCallOf(*Address, {"__kmpc_threadprivate_cached"}))
    Address = cast<CallInst>(Address)->getArgOperand(2);
  else if (isCallOf(*Address, {"llvm.threadlocal.address.p0"}))
    Address = cast<CallInst>(Address)->getArgOperand(0);
  const auto *Variable = dyn_cast<GlobalVariable>(Address->stripPointerCasts());
  return Variable && Variable->getName().starts_with("reduction_size") &&
         Variable->getName().contains("artificial");
}

} // namespace

bool dropTaskReductionLengths(Function &F) {
  SmallVector<Instruction *> Accesses;
  for (Instruction &I : instructions(F))
    if (const Value *Address = getLoadStorePointerOperand(&I); isLength(Address ? Address : &I))
      Accesses.push_back(&I);
  for (Instruction *Each : reverse(Accesses)) {
    if (!Each->use_empty())
      Each->replaceAllUsesWith(Constant::getNullValue(Each->getType()));
    Each->eraseFromParent();
  }
  return !Accesses.empty();
}

} // namespace ferry::passes
