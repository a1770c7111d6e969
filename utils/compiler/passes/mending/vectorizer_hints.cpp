#include "utils/compiler/passes/mending/vectorizer_hints.h"

#include "utils/compiler/passes/common/notes.h"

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

/// The width in \p Id under Ferry's own name, or null unless OpenMP gave it. Other directives give
/// one too, and promise nothing: clang's come with a kind of vector, and flang's have 32 bits.
MDNode *simdWidth(MDNode *Id, const Module &M) {
  const MDNode *Given = findOptionMDForLoopID(Id, Width);
  if (!Given || findOptionMDForLoopID(Id, "llvm.loop.vectorize.scalable.enable") ||
      (M.getNamedMetadata(notes::FromFlang) &&
       mdconst::extract<ConstantInt>(Given->getOperand(1))->getBitWidth() == 32))
    return nullptr;
  return MDNode::get(M.getContext(),
                     {MDString::get(M.getContext(), notes::SimdWidth), Given->getOperand(1)});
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
    if (MDNode *Kept = IsGpu ? simdWidth(Id, *F.getParent()) : nullptr)
      Added.push_back(Kept);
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
