#include "utils/compiler/passes/kernels/stack_variables.h"

#include "utils/compiler/passes/kernels/draft.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace ferry::passes {
namespace {

constexpr StringRef FreeShared = "__kmpc_free_shared";
constexpr uint64_t LargestOnStack = 64 << 10;

bool frees(const Value &V, const CallInst &Allocation) {
  return isCallOf(V, FreeShared) && cast<CallInst>(V).getArgOperand(0) == &Allocation;
}

bool isCaptured(const CallInst &Allocation) {
  struct Tracker : CaptureTracker {
    void tooManyUses() override { Found = true; }
    Action captured(const Use *Each, UseCaptureInfo What) override {
      if (isCallOf(*Each->getUser(), FreeShared) || capturesNoProvenance(What.UseCC))
        return Continue;
      Found = true;
      return Stop;
    }
    static bool capturesNoProvenance(CaptureComponents Parts) {
      return !capturesAnyProvenance(Parts);
    }
    bool Found = false;
  } Search;
  PointerMayBeCaptured(&Allocation, &Search, /*MaxUsesToExplore=*/UINT_MAX);
  return Search.Found;
}

bool synchronizes(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return I.isAtomic() || I.isVolatile();
  return !Call->hasFnAttr(Attribute::NoSync) && !isa<MemIntrinsic>(Call) &&
         !isCallOf(I, {AllocateShared, FreeShared, "vprintf", "printf"});
}

/// Another thread can only learn the address, and be done with it in time, by synchronizing.
bool synchronizesWhileLive(const CallInst &Allocation) {
  SmallVector<const Instruction *> Pending{Allocation.getNextNode()};
  SmallPtrSet<const BasicBlock *, 16> Seen;
  while (!Pending.empty())
    for (const Instruction *I = Pending.pop_back_val(); I && !frees(*I, Allocation);
         I = I->getNextNode()) {
      if (synchronizes(*I))
        return true;
      if (I->isTerminator())
        for (const BasicBlock *Next : successors(I))
          if (Seen.insert(Next).second)
            Pending.push_back(&Next->front());
    }
  return false;
}

} // namespace

std::optional<uint64_t> fixedSizeOf(const CallInst &Allocation) {
  const auto *Bytes = dyn_cast<ConstantInt>(Allocation.getArgOperand(0));
  // The optimizer may have merged the calls that free two blocks.
  const bool IsMerged = any_of(Allocation.users(), [](const User *Each) {
    return isa<PHINode, SelectInst>(Each) &&
           any_of(Each->users(), [](const User *Next) { return isCallOf(*Next, FreeShared); });
  });
  if (!Bytes || IsMerged ||
      none_of(Allocation.users(), [&](const User *Each) { return frees(*Each, Allocation); }))
    return std::nullopt;
  return Bytes->getZExtValue();
}

bool staysInThread(const CallInst &Allocation) {
  const std::optional<uint64_t> Bytes = fixedSizeOf(Allocation);
  return Bytes && *Bytes <= LargestOnStack &&
         (!isCaptured(Allocation) || !synchronizesWhileLive(Allocation));
}

void replaceAllocation(CallInst &Allocation, Value &Memory) {
  for (User *Each : make_early_inc_range(Allocation.users()))
    if (frees(*Each, Allocation))
      cast<Instruction>(Each)->eraseFromParent();
  replaceCall(Allocation, &Memory);
}

void moveToStack(CallInst &Allocation) {
  Type *Bytes = ArrayType::get(Type::getInt8Ty(Allocation.getContext()),
                               cast<ConstantInt>(Allocation.getArgOperand(0))->getZExtValue());
  // Later calls may now use the caller's stack.
  for (CallInst *Call : callsIn(*Allocation.getFunction(), ""))
    Call->setTailCall(false);
  replaceAllocation(Allocation, *addLocal(*Allocation.getFunction(), Bytes,
                                          Allocation.getRetAlign().value_or(Align(16))));
}

bool moveVariablesToStack(Function &F) {
  bool Changed = false;
  for (CallInst *Allocation : callsIn(F, AllocateShared))
    if (staysInThread(*Allocation)) {
      moveToStack(*Allocation);
      Changed = true;
    }
  return Changed;
}

} // namespace ferry::passes
