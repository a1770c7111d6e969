#include "utils/compiler/passes/mending/last_iteration.h"

#include "utils/compiler/passes/common/calls.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace ferry::passes {
namespace {

constexpr unsigned StaticFlag = 3, DispatchFlag = 2, Step = 7, Body = 5, Wrapper = 6;

bool isRead(const Value *Flag) { return any_of(Flag->users(), IsaPred<LoadInst>); }

/// Returns whether \p Region has a loop.
bool noteLastIteration(Function &Region) {
  const auto Static = callsIn(Region, "__kmpc_for_static_init");
  const auto Dispatched = callsIn(Region, "__kmpc_dispatch_next");
  if (Static.empty() && Dispatched.empty())
    return false;
  Value *Flag = Static.empty() ? Dispatched.front()->getArgOperand(DispatchFlag)
                               : Static.front()->getArgOperand(StaticFlag);
  for (CallInst *End :
       callsIn(Region, Static.empty() ? "__kmpc_dispatch_deinit" : "__kmpc_for_static_fini")) {
    IRBuilder<> Builder(End);
    callRuntime(Builder, "__ferry_set_ran_last", Builder.getVoidTy(),
                Builder.CreateLoad(Builder.getInt32Ty(), Flag));
  }
  return true;
}

} // namespace

bool findLastIterationsThread(Function &F) {
  const auto Loops = callsIn(F, "__kmpc_distribute_static_init");
  const auto Regions = callsIn(F, "__kmpc_parallel_60");
  if (Loops.size() != 1 || Regions.empty())
    return false;
  Value *Flag = Loops.front()->getArgOperand(StaticFlag);
  if (!isRead(Flag) || !isa<ConstantPointerNull>(Regions.front()->getArgOperand(Wrapper)))
    return false;
  bool HasInnerLoop = false;
  for (CallInst *Region : Regions) {
    if (!noteLastIteration(*cast<Function>(Region->getArgOperand(Body)->stripPointerCasts())))
      continue;
    HasInnerLoop = true;
    IRBuilder<> Builder(Region);
    callRuntime(Builder, "__ferry_set_ran_last", Builder.getVoidTy(), Builder.getInt32(0));
  }
  if (!HasInnerLoop)
    return false;
  // The step is always 1. Zero asks the runtime to tell all threads of the last team.
  Use &Request = Loops.front()->getArgOperandUse(Step);
  Request.set(Constant::getNullValue(Request->getType()));
  for (CallInst *End : callsIn(F, "__kmpc_distribute_static_fini")) {
    IRBuilder<> Builder(End);
    Builder.CreateStore(callRuntime(Builder, "__ferry_ran_last", Builder.getInt32Ty(),
                                    Builder.CreateLoad(Builder.getInt32Ty(), Flag)),
                        Flag);
  }
  return true;
}

} // namespace ferry::passes
