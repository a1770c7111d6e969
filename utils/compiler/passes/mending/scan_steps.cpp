#include "utils/compiler/passes/mending/scan_steps.h"

#include "utils/compiler/passes/common/calls.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace ferry::passes {

bool countScanStepsInIntegers(Function &F) {
  using namespace PatternMatch;
  if (callsIn(F, "__kmpc_for_static_init").empty() && callsIn(F, "__kmpc_dispatch_init").empty())
    return false;
  bool Changed = false;
  for (CallInst *Logarithm : callsIn(F, "llvm.log2.f64")) {
    Value *Count = Logarithm->getArgOperand(0);
    const auto *Fixed = dyn_cast<ConstantFP>(Count);
    const bool IsWhole = isa<UIToFPInst>(Count) || (Fixed && Fixed->getValue().isInteger());
    if (!IsWhole || !Logarithm->hasOneUse() ||
        !match(Logarithm->user_back(), m_Intrinsic<Intrinsic::ceil>()))
      continue;
    IRBuilder<> Builder(Logarithm);
    Value *Below =
        Builder.CreateSub(Builder.CreateFPToUI(Count, Builder.getInt64Ty()), Builder.getInt64(1));
    Value *Zeros = Builder.CreateBinaryIntrinsic(Intrinsic::ctlz, Below, Builder.getFalse());
    Logarithm->replaceAllUsesWith(
        Builder.CreateUIToFP(Builder.CreateSub(Builder.getInt64(64), Zeros), Count->getType()));
    Logarithm->eraseFromParent();
    Changed = true;
  }
  return Changed;
}

} // namespace ferry::passes
