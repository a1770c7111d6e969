#include "utils/compiler/passes/lowering/target_tasks.h"

#include "utils/compiler/passes/common/calls.h"

#include <ferry/compiler_abi.h>

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace ferry::passes {
namespace {

constexpr unsigned EntryArgument = 5, DeviceArgument = 6;

/// What a task's entry calls, through the functions that the compiler has outlined for it.
SmallVector<StringRef> calleesOfBody(const Function &Entry) {
  constexpr unsigned MostOutlinedLevels = 2;
  SmallVector<StringRef> Names;
  SmallVector<std::pair<const Function *, unsigned>> Pending{{&Entry, 0}};
  while (!Pending.empty()) {
    const auto [Next, Level] = Pending.pop_back_val();
    for (const Instruction &I : instructions(*Next)) {
      const auto *Call = dyn_cast<CallBase>(&I);
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (!Callee)
        continue;
      Names.push_back(Callee->getName());
      if (Callee->hasLocalLinkage() && Level < MostOutlinedLevels &&
          !Callee->getName().starts_with("__omp_offloading_"))
        Pending.emplace_back(Callee, Level + 1);
    }
  }
  return Names;
}

} // namespace

bool describeTargetTasks(Module &M) {
  Function *Allocate = M.getFunction("__kmpc_omp_target_task_alloc");
  if (!Allocate)
    return false;
  for (CallInst *Task : callsOf(*Allocate)) {
    const SmallVector<StringRef> Callees =
        calleesOfBody(*cast<Function>(Task->getArgOperand(EntryArgument)));
    const auto Calls = [&](StringRef Prefix) {
      return any_of(Callees, [&](StringRef Name) { return Name.starts_with(Prefix); });
    };
    // With in_reduction, the body needs the thread and the task group that libomp gives it.
    if (Calls("__kmpc_task_reduction"))
      continue;
    Task->setArgOperand(
        DeviceArgument,
        ConstantInt::get(Type::getInt64Ty(M.getContext()),
                         Calls("__tgt_target_") ? abi::TaskOffloads : abi::TaskRunsOnHost));
  }
  return true;
}

} // namespace ferry::passes
