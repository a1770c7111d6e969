// The runtime's common paths ask whether a rare feature is in use. The optimizer answers that only
// for a whole image, so one kernel with a task would cost all the others registers and shared
// memory. This answers it for each kernel.
#include "utils/compiler/passes/lowering/unused_features.h"

#include "utils/compiler/passes/common/calls.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace ferry::passes {
namespace {

struct Feature {
  /// Until a kernel has called this, the queries do nothing and return zero.
  StringRef Start;
  std::array<StringRef, 3> Queries;
  /// Marks the functions that only kernels without the feature run.
  StringRef Absent;
};

constexpr Feature Features[] = {
    {"__ferry_push_frame",
     {"__ferry_find_frame", "__ferry_find_controls", "__ferry_drop_frame"},
     "ferry-no-frames"},
    {"__kmpc_doacross_init", {"__ferry_in_doacross"}, "ferry-no-doacross"}};

void markAbsence(Module &M, const Feature &Rare) {
  Function *Start = M.getFunction(Rare.Start);
  if (!Start)
    return;
  FunctionSet MayHave;
  MayHave.insert(Start);
  addCallers(MayHave);
  for (Function &F : M)
    if (escapes(F))
      MayHave.insert(&F);
  for (size_t Next = 0; Next < MayHave.size(); ++Next)
    for (Instruction &I : instructions(*MayHave[Next]))
      for (Value *Operand : I.operands())
        if (auto *Callee = dyn_cast<Function>(Operand))
          MayHave.insert(Callee);
  for (Function &F : M)
    if (!F.isDeclaration() && !MayHave.contains(&F))
      F.addFnAttr(Rare.Absent);
}

} // namespace

bool markUnusedFeatures(Module &M) {
  for (const Feature &Rare : Features)
    markAbsence(M, Rare);
  return false;
}

bool dropQueries(Function &F) {
  bool Changed = false;
  for (const Feature &Rare : Features) {
    if (!F.hasFnAttribute(Rare.Absent))
      continue;
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      const auto *Call = dyn_cast<CallInst>(&I);
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (!Callee || !Callee->hasName() || !is_contained(Rare.Queries, Callee->getName()))
        continue;
      if (!I.use_empty())
        I.replaceAllUsesWith(Constant::getNullValue(I.getType()));
      I.eraseFromParent();
      Changed = true;
    }
  }
  return Changed;
}

} // namespace ferry::passes
