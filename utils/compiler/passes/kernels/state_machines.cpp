#include "utils/compiler/passes/kernels/state_machines.h"

#include "utils/compiler/passes/common/environment.h"
#include "utils/compiler/passes/common/parallel_calls.h"

#include <ferry/device_abi.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// Each region's wrapper, with its number. Zero dismisses the workers.
using Numbers = MapVector<Function *, uint32_t>;

/// All that \p Kernel may run. \p Escaping are the functions that a pointer may lead to.
FunctionSet codeOf(Function &Kernel, const FunctionSet &Escaping) {
  FunctionSet Code;
  Code.insert(&Kernel);
  for (size_t Next = 0; Next < Code.size(); ++Next) {
    for (Instruction &I : instructions(*Code[Next]))
      for (Value *Operand : I.operands())
        if (auto *Named = dyn_cast<Function>(Operand))
          Code.insert(Named);
    if (!isEntryPoint(*Code[Next]) && callsThroughPointer(*Code[Next]))
      Code.insert_range(Escaping);
  }
  return Code;
}

void callOneOf(CallInst &Run, const Numbers &Own) {
  IRBuilder<> Builder(&Run);
  Value *Number = Builder.CreatePtrToInt(Run.getArgOperand(0), Builder.getInt32Ty());
  for (const auto [Wrapper, Wanted] : Own) {
    Builder.SetInsertPoint(&Run);
    Builder.SetInsertPoint(SplitBlockAndInsertIfThen(
        Builder.CreateICmpEQ(Number, Builder.getInt32(Wanted)), &Run, /*Unreachable=*/false));
    Builder.CreateCall(Wrapper, {Builder.getInt16(0), Builder.getInt32(0)});
  }
  Run.eraseFromParent();
}

void giveOwnMachine(Function &Kernel, const Numbers &All, const FunctionSet &Escaping) {
  const FunctionSet Code = codeOf(Kernel, Escaping);
  Numbers Own;
  for (Function *Each : Code)
    if (All.contains(Each))
      Own[Each] = All.lookup(Each);
  // Under -g the prologue is in a function that only this kernel calls.
  for (Function *Part : Code)
    for (CallInst *Prologue : callsIn(*Part, "__kmpc_target_init")) {
      InlineFunctionInfo Inlined;
      InlineFunction(*Prologue, Inlined);
      for (CallInst *Run : callsIn(*Part, "__ferry_device_run_region"))
        callOneOf(*Run, Own);
    }
}

} // namespace

bool callRegionsDirectly(Module &M) {
  Function *Start = M.getFunction(StartRegion);
  const SmallVector<CallInst *> Starts = Start ? callsOf(*Start) : SmallVector<CallInst *>();
  Numbers All;
  for (const CallInst *Call : Starts)
    if (auto *Wrapper = dyn_cast<Function>(Call->getArgOperand(RegionArgument::Wrapper)))
      All.try_emplace(Wrapper, All.size() + 1);
  FunctionSet Escaping;
  Escaping.insert_range(
      make_filter_range(make_pointer_range(M), [](const Function *F) { return escapes(*F); }));

  for (Function &Kernel : M)
    if (Kernel.hasKernelCallingConv() && Environment::isOfRegion(Kernel) &&
        Environment(Kernel).get(Environment::Mode) == abi::Generic)
      giveOwnMachine(Kernel, All, Escaping);
  for (CallInst *Call : Starts)
    if (Use &Wrapper = Call->getArgOperandUse(RegionArgument::Wrapper); isa<Function>(Wrapper))
      Wrapper = ConstantExpr::getIntToPtr(
          ConstantInt::get(Type::getInt64Ty(M.getContext()), All.lookup(cast<Function>(Wrapper))),
          Wrapper->getType());
  return true;
}

} // namespace ferry::passes
