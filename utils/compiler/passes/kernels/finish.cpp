#include "utils/compiler/passes/kernels/steps.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// Computes \p V again, where \p Builder is.
Value *recompute(IRBuilder<> &Builder, Value *V) {
  auto *Original = dyn_cast<Instruction>(V);
  if (!Original)
    return V;
  Instruction *Copy = Original->clone();
  for (Use &Operand : Copy->operands())
    Operand = recompute(Builder, Operand);
  return Builder.Insert(Copy);
}

/// Sends the threads that are not needed away, and gives the number of the others.
Value *addPrologue(Draft &Kernel, IRBuilder<> &Builder) {
  Value *Asked = Kernel.isSerial() ? Builder.getInt32(1) : commonRequest(Kernel);
  Value *Threads = Kernel.isSerial() ? Asked : Draft::ask(Builder, "__ferry_block_size");
  const auto *Fixed = dyn_cast_or_null<ConstantInt>(Asked);
  if (!Asked || (Fixed && Fixed->getSExtValue() >= Kernel.BlockLimit))
    return Threads;
  Threads = Builder.CreateBinaryIntrinsic(Intrinsic::umin, Threads, recompute(Builder, Asked));
  Value *IsSpare = Builder.CreateICmpUGE(Draft::threadId(Builder), Threads);
  Instruction *Rest = &*Builder.GetInsertPoint();
  ReplaceInstWithInst(SplitBlockAndInsertIfThen(IsSpare, Rest, /*Unreachable=*/true),
                      ReturnInst::Create(Rest->getContext()));
  Builder.SetInsertPoint(Rest);
  return Threads;
}

/// Tells the general runtime where each thread is.
void keepState(Draft &Kernel, IRBuilder<> &Builder, Value *Threads) {
  Type *Void = Builder.getVoidTy();
  callRuntime(Builder, "__ferry_lowered_init", Void,
              {Builder.CreateAddrSpaceCast(Kernel.F.getArg(0), Builder.getPtrTy()), Threads});
  const bool SizesDiffer =
      any_of(Kernel.regions(), [](const Scope *Each) { return !Each->IsWhole; });
  for (const Scope &Region : Kernel.Scopes) {
    if (!Region.Entry)
      continue;
    if (Region.Level == 1 && SizesDiffer) {
      Builder.SetInsertPoint(cast<Instruction>(Region.Start)->getNextNode());
      callRuntime(Builder, "__ferry_resize_region", Void, {Region.Start, Threads});
    }
    Builder.SetInsertPoint(cast<BasicBlock>(Region.Entry)->getFirstInsertionPt());
    callRuntime(Builder, "__ferry_enter_region", Void, Builder.getInt32(Region.Level));
    if (!Region.End)
      continue;
    Builder.SetInsertPoint(cast<Instruction>(Region.End));
    callRuntime(Builder, "__ferry_leave_region", Void, Builder.getInt32(Region.Level));
  }
}

/// Lanes that spin in a callee can wake those of their warp that wait here; see gpu::gatherLanes.
void gatherBeforeWaits(Draft &Kernel, Value *Threads) {
  const SmallVector<CallInst *> Calls = callsIn(Kernel.F, "");
  if (!Kernel.NeedsState && none_of(Calls, [&](const CallInst *Call) {
        return roleOf(*Call) == Role::None && Kernel.Reaches.Atomics.from(*Call);
      }))
    return;
  for (CallInst *Call : Calls)
    if (IRBuilder<> Builder(Call); roleOf(*Call) == Role::Barrier ||
                                   roleOf(*Call) == Role::Publish ||
                                   isCallOf(*Call, markers::KeepTogether))
      callRuntime(Builder, "__ferry_gather", Builder.getVoidTy(), Threads);
}

void removeMarkers(Draft &Kernel, Value *Threads) {
  for (CallInst *Call : callsIn(Kernel.F, "ferry.")) {
    Value *Result = Threads;
    if (IRBuilder<> Builder(Call); isCallOf(*Call, markers::Start) && !Call->use_empty())
      Result = Builder.CreateBinaryIntrinsic(Intrinsic::umin, Threads, Call->getArgOperand(0));
    replaceCall(*Call, Result);
  }
}

/// The inliner needs one for each call, in a function with debug information.
void giveCallsLocations(Function &F) {
  if (DISubprogram *Own = F.getSubprogram())
    for (CallInst *Call : callsIn(F, ""))
      if (!Call->getDebugLoc())
        Call->setDebugLoc(DILocation::get(F.getContext(), 0, 0, Own));
}

} // namespace

void finishCode(Draft &Kernel) {
  using enum abi::KernelShape;
  Kernel.Shape = Kernel.isSerial() ? Serial : Kernel.HasFlatLoop ? Flat : Hierarchical;
  BasicBlock &Entry = Kernel.F.getEntryBlock();
  for (Instruction &I : make_early_inc_range(Entry))
    if (isa<AllocaInst>(I) && cast<AllocaInst>(I).isStaticAlloca() && &I != &Entry.front())
      I.moveBefore(Entry.begin());
  IRBuilder<> Builder(&*Entry.getFirstNonPHIOrDbgOrAlloca());
  Value *Threads = addPrologue(Kernel, Builder);
  gatherBeforeWaits(Kernel, Threads);
  if (Kernel.NeedsState)
    keepState(Kernel, Builder, Threads);
  removeMarkers(Kernel, Threads);
  giveCallsLocations(Kernel.F);
}

} // namespace ferry::passes
