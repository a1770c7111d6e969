#include "utils/compiler/passes/kernels/general_kernels.h"

#include "utils/compiler/passes/common/environment.h"
#include "utils/compiler/passes/common/locals.h"
#include "utils/compiler/passes/common/parallel_calls.h"
#include "utils/compiler/passes/common/remarks.h"

#include <ferry/device_abi.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// Takes the captures of \p Body in an array.
Function &unpackerOf(Function &Body) {
  IRBuilder<> Builder(Body.getContext());
  Type *Pointer = Builder.getPtrTy();
  Function *Unpacker = Function::Create(
      FunctionType::get(Builder.getVoidTy(), {Pointer, Pointer, Pointer}, /*isVarArg=*/false),
      GlobalValue::InternalLinkage, Body.getName() + "_unpacker", Body.getParent());
  Unpacker->addFnAttrs(AttrBuilder(Body.getContext(), Body.getAttributes().getFnAttrs()));
  Builder.SetInsertPoint(BasicBlock::Create(Body.getContext(), "", Unpacker));
  SmallVector<Value *> Arguments{Unpacker->getArg(0), Unpacker->getArg(1)};
  loadCaptures(Builder, Body, Unpacker->getArg(2), Arguments);
  Builder.CreateCall(&Body, Arguments);
  Builder.CreateRetVoid();
  return *Unpacker;
}

} // namespace

void keepGeneral(Function &Kernel) {
  Environment Settings(Kernel);
  if (!(Settings.get(Environment::Mode) & abi::Generic))
    return;
  if (Settings.get(Environment::Mode) != abi::Generic ||
      !Settings.get(Environment::UsesStateMachine))
    stopLink("the kernel '" + Kernel.getName() +
             "' was compiled by an older Ferry, or without its "
             "plugins; compile its file again with this Ferry");
  if (Settings.get(Environment::MaxThreads) > 0)
    Settings.limitBlock(
        Kernel, std::min(Settings.blockLimit() + warpSizeOf(Kernel), Environment::MaxBlockSize));
}

bool packCaptures(Module &M) {
  Function *Start = M.getFunction(StartRegion);
  for (CallInst *Call : Start ? callsOf(*Start) : SmallVector<CallInst *>()) {
    const auto *Count = dyn_cast<ConstantInt>(Call->getArgOperand(RegionArgument::CaptureCount));
    auto *Body = dyn_cast<Function>(Call->getArgOperand(RegionArgument::Body));
    if (!Body || !Count || Count->getZExtValue() <= abi::MaxCaptures)
      continue;
    IRBuilder<> Builder(Call);
    Value *Packed = Call->getArgOperand(RegionArgument::Captures);
    Value *List = addLocal(*Call->getFunction(), Builder.getPtrTy());
    Builder.CreateStore(Packed, List);
    Call->setArgOperand(RegionArgument::Body, &unpackerOf(*Body));
    Call->setArgOperand(RegionArgument::Captures, List);
    Call->setArgOperand(RegionArgument::CaptureCount, Builder.getInt64(1));
    if (!isa<ConstantPointerNull>(Call->getArgOperand(RegionArgument::Wrapper)))
      openToWorkers(*Call, Count->getZExtValue() * M.getDataLayout().getPointerSize());
  }
  return true;
}

} // namespace ferry::passes
