#include "utils/compiler/passes/flang/teams.h"

#include "utils/compiler/passes/common/calls.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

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

/// Flang has the threads of all teams reduce into one variable, which libomp does not expect. So
/// each thread combines its own copies, under the lock that the call names last.
void reduceUnderLock(CallInst &Call, StringRef Instead) {
  IRBuilder<> Builder(&Call);
  callRuntime(
      Builder, Instead, Builder.getVoidTy(),
      {Call.getArgOperand(0), Call.getArgOperand(1), Call.getArgOperand(Call.arg_size() - 1)});
  if (!Call.use_empty())
    Call.replaceAllUsesWith(Builder.getInt32(1));
  Call.eraseFromParent();
}

/// Within teams, libomp cannot share out a loop in a region that it has not really started.
void forkAlways(CallInst &Fork) {
  constexpr unsigned Condition = 3;
  IRBuilder<> Builder(&Fork);
  Builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(Builder.CreateIsNull(Fork.getArgOperand(Condition)), &Fork, false));
  Value *Where = Fork.getArgOperand(0);
  callRuntime(Builder, "__kmpc_push_num_threads", Builder.getVoidTy(),
              {Where, callRuntime(Builder, "__kmpc_global_thread_num", Builder.getInt32Ty(), Where),
               Builder.getInt32(1)});
  Fork.setArgOperand(Condition, Builder.getInt32(1));
}

void forkTeams(CallInst &Call) {
  IRBuilder<> Builder(&Call);
  dropBarriers(*Call.getCalledFunction());
  callRuntime(Builder, "__ferry_flang_teams", Builder.getVoidTy(),
              {Call.getCalledFunction(), Call.getArgOperand(Call.arg_size() - 1)});
  Call.eraseFromParent();
}

} // namespace

bool mendTeams(Module &M) {
  const bool IsDevice = M.getNamedGlobal("__omp_rtl_debug_kind");
  for (Function *Callee : to_vector(make_pointer_range(M)))
    for (CallInst *Call : callsOf(*Callee)) {
      const StringRef Name = Callee->getName();
      if (!IsDevice && !Call->getFunction()->getName().starts_with("__omp_offloading_"))
        continue;
      if (Name.starts_with("__kmpc_reduce"))
        reduceUnderLock(*Call, "__kmpc_critical");
      else if (Name.starts_with("__kmpc_end_reduce"))
        reduceUnderLock(*Call, "__kmpc_end_critical");
      else if (Name == "__kmpc_fork_call_if")
        forkAlways(*Call);
      else if (Name == "__kmpc_fork_teams")
        dropBarriers(*cast<Function>(Call->getArgOperand(2)));
      else if (IsDevice && isBodyOfTeams(*Callee))
        forkTeams(*Call);
    }
  return true;
}

} // namespace ferry::passes
