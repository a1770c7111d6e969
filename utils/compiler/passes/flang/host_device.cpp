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

/// After a reduction flang has a barrier, at which a team's first thread would wait for the others
/// for ever: they run only in parallel regions.
void dropBarriers(Function &Sequential) {
  for (CallInst *Barrier : callsIn(Sequential, "__kmpc_barrier"))
    Barrier->eraseFromParent();
  for (CallInst *Call : callsIn(Sequential, ""))
    if (Function *Inner = Call->getCalledFunction();
        Inner && Inner->getName().contains("..omp_par"))
      dropBarriers(*Inner);
}

void replace(CallInst &Call, StringRef Name, ArrayRef<Value *> Arguments = {}) {
  IRBuilder<> Builder(&Call);
  Call.replaceAllUsesWith(callRuntime(Builder, Name, Call.getType(), Arguments));
  Call.eraseFromParent();
}

} // namespace

bool mendTeams(Module &M) {
  if (Function *Fork = M.getFunction("__kmpc_fork_teams"))
    for (const CallInst *Call : callsOf(*Fork))
      dropBarriers(*cast<Function>(Call->getArgOperand(2)));
  if (!M.getNamedGlobal("__omp_rtl_debug_kind"))
    return true;
  for (Function *F : to_vector(make_pointer_range(M)))
    for (CallInst *Call : callsOf(*F)) {
      if (F->getName().starts_with("__kmpc_reduce"))
        replace(*Call, "__ferry_flang_begin_reduction");
      else if (F->getName().starts_with("__kmpc_end_reduce"))
        replace(*Call, "__ferry_flang_end_reduction");
      else if (isBodyOfTeams(*F)) {
        dropBarriers(*F);
        replace(*Call, "__ferry_flang_teams", {F, Call->getArgOperand(Call->arg_size() - 1)});
      }
    }
  return true;
}

} // namespace ferry::passes
