#include "utils/compiler/passes/mending/vectorizer_hints.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace ferry::passes {
namespace {

constexpr StringRef Order = "llvm.loop.vectorize.enable", Width = "llvm.loop.vectorize.width";

/// Without the order, only a width lets the vectorizer reorder a floating-point sum.
MDNode *someWidth(LLVMContext &Context) {
  constexpr unsigned Lanes = 4;
  return MDNode::get(Context,
                     {MDString::get(Context, Width),
                      ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(Context), Lanes))});
}

} // namespace

bool softenVectorizerHints(Function &F) {
  const bool IsGpu = F.getParent()->getTargetTriple().isGPU();
  if (!IsGpu && !F.getName().starts_with("__omp_offloading_"))
    return false;
  const bool HasFloats =
      any_of(instructions(F), [](const Instruction &I) { return isa<FPMathOperator>(I); });
  for (BasicBlock &Block : F) {
    MDNode *Id = Block.getTerminator()->getMetadata(LLVMContext::MD_loop);
    const MDNode *Given = findOptionMDForLoopID(Id, Order);
    if (!Given || mdconst::extract<ConstantInt>(Given->getOperand(1))->isZero())
      continue;
    SmallVector<MDNode *> Added;
    if (!IsGpu && HasFloats && !findOptionMDForLoopID(Id, Width))
      Added.push_back(someWidth(F.getContext()));
    Block.getTerminator()->setMetadata(
        LLVMContext::MD_loop,
        makePostTransformationMetadata(F.getContext(), Id,
                                       IsGpu ? StringRef("llvm.loop.vectorize.") : Order, Added));
  }
  return true;
}

} // namespace ferry::passes
