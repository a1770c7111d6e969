#include "utils/compiler/passes/flang/host_device.h"

#include "utils/compiler/passes/common/calls.h"

using namespace llvm;

namespace ferry::passes {
namespace {

/// Only that takes the two thread numbers that libomp passes, and is called directly.
bool isBodyOfTeams(const Function &F) {
  return F.getName().contains("..omp_par") && F.arg_size() >= 2 &&
         F.getArg(0)->getType()->isPointerTy();
}

void replace(CallInst &Call, StringRef Name, ArrayRef<Value *> Arguments = {}) {
  IRBuilder<> Builder(&Call);
  Call.replaceAllUsesWith(callRuntime(Builder, Name, Call.getType(), Arguments));
  Call.eraseFromParent();
}

} // namespace

bool forkTeams(Module &M) {
  for (Function *F : to_vector(make_pointer_range(M)))
    for (CallInst *Call : callsOf(*F)) {
      if (F->getName().starts_with("__kmpc_reduce"))
        replace(*Call, "__ferry_flang_begin_reduction");
      else if (F->getName().starts_with("__kmpc_end_reduce"))
        replace(*Call, "__ferry_flang_end_reduction");
      else if (isBodyOfTeams(*F))
        replace(*Call, "__ferry_flang_teams", {F, Call->getArgOperand(Call->arg_size() - 1)});
    }
  return true;
}

} // namespace ferry::passes
